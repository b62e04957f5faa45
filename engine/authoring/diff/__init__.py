"""`hedgerow diff`: what was edited, and the cases that it changes."""
