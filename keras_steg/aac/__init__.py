"""The AAC bitstream: its configuration, parser and writer. Files are for `containers`."""
