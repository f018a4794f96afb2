"""Data hidden in which characters a text is written with, one carrier a file.

Each has `traces(text)`. Innocent text has odd characters too, but they are few, or they follow
from their neighbours, or they repeat. A trace is a stretch in which they vary as data does.
"""
