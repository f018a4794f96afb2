"""AAC containers, stream configuration, parser and writer."""
