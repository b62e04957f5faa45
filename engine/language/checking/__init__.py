"""From syntax trees to a `Model`, or to every mistake in them."""
