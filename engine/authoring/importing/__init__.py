"""Rulebases from the fuzzy systems of other tools."""
