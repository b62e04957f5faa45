"""The mathematics. Each operator is stated once, as instructions appended to a `Program`."""
