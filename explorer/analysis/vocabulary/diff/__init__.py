"""How two vocabularies differ: tokens, ids, merges and pipeline."""
