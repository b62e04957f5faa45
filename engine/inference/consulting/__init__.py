"""Choosing each question of a consultation, and keeping its answers."""
