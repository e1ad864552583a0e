"""Why a text splits as it does, and what would change that."""
