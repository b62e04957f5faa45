"""Explanations, read from the values that the engine computed."""
