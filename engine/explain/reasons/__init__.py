"""Reasons that name findings: what each answer did, what to find out next, and the overview that every view draws."""
