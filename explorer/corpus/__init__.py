"""From paths to documents: one walk, and one reader for each type of file."""
