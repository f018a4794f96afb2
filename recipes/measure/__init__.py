"""Measurements of the shipped product, each of which writes a file in `recipes/results`."""
