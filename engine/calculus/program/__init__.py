"""A program is a list of instructions over a few primitives. The back ends run one on a case or on columns."""
