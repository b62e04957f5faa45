"""Drawing on a terminal, and reading from its keyboard."""
