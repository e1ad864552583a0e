"""The algorithms in plain Python: slow, but easy to check by eye. The C core is tested against them."""
