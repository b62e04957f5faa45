"""A reviewer's report, as HTML or Markdown."""
