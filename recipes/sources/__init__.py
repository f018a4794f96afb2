"""Collecting public material to train and measure on."""
