"""From the levels of a goal's terms to one number."""
