"""The tokens in files and folders, against a budget."""
