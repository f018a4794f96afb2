"""Corpora, splits and cover-stego batches."""
