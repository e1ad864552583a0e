"""What every layer shares: errors, progress, storage and text files."""
