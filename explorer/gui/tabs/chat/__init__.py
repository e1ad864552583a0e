"""The Chat tab: what a model receives for a conversation."""
