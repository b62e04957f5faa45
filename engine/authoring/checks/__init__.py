"""What `check` warns of. `inspection.inspect` runs every search, and `regions` is what they reason with."""
