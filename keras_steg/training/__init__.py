"""Fitting, metrics, calibration and export."""
