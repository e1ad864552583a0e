"""The window. This package is the only importer of Qt."""
