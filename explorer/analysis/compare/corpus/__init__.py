"""Many documents under many vocabularies, streamed from the files that people have."""
