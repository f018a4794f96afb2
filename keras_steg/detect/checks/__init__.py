"""One check a file. `CHECKS` in `detect/audio.py` and `detect/text.py` list them."""
