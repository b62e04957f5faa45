"""Backward chaining from the goals to a plan: a program, and the steps that say what its slots mean."""
