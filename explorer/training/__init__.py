"""From a corpus to piece counts, merges and a Tokenizer."""
