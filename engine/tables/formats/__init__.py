"""The reader and writer of each kind of table file."""
