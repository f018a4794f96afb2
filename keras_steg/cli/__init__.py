"""The `keras-steg` commands. Each imports what it needs when it runs."""
