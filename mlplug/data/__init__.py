"""Reading and writing multi-label data."""
