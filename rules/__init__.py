"""The shipped rulebases."""
