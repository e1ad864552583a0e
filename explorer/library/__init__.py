"""Where vocabularies come from: the catalogue, downloads, and those the user keeps."""
