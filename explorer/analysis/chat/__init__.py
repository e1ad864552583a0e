"""What a model receives for a conversation: its chat template, rendered and tokenized."""
