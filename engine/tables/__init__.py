"""Reading and writing users' table files."""
