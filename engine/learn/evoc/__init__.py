"""evoc."""
