"""Scripts that train and measure the shipped models."""
