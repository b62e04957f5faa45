"""`whenever` tests: proving that no case breaks one, or finding a case that does."""
