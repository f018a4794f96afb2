"""Scan results for people."""
