"""Questions about texts and vocabularies, answered with plain data."""
