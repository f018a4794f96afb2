"""Documents to sentences to tokens."""
