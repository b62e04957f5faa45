"""radd."""
