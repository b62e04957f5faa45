"""Backward chaining from the goals to a plan, and running it on a case, on columns or as a consultation."""
