"""Reading many cases, held as columns, and running a plan on them."""
