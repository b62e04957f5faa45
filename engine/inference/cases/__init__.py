"""Reading one case into the inputs of a plan."""
