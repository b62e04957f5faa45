"""Learners whose product is a rule file."""
