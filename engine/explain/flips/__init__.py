"""The smallest changes of answers that change a conclusion."""
