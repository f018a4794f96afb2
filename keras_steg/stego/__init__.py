"""Hiding schemes, one a file."""
