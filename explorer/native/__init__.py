"""The boundary to the C core: ownership of handles, and status codes turned into exceptions."""
