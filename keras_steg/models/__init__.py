"""Model builders, one a file."""
