"""What every experiment shares: presets, data, cached cells and their training."""
