"""Tools for writing rule files: check, format, test, diff and the language server."""
