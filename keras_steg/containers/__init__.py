"""Getting AAC frames out of files and back into them."""
