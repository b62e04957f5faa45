"""The rule language: its `syntax`, the `checking` of it, and the `model` that results."""
