"""Views that draw an analysis's tables and charts."""
