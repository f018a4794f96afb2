"""Files as documents, a format a file."""
