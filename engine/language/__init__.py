"""Text to a checked syntax tree (`parser`, `checker`), and back (`formatter`)."""
