"""The set-up behind build.py. It runs before anything is installed, so it uses only the standard library."""
