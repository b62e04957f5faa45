"""The commands and the consultation. Nothing else talks to a terminal."""
