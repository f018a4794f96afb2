"""The shipped model folders."""
