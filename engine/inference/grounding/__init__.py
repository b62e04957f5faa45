"""Finding the constants that each rule's variables can stand for."""
