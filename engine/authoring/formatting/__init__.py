"""`hedgerow fmt`: a whole file in the canonical style."""
