"""Rows of figures as plain text, for the reports of `evaluate` and `cluster`."""

from collections.abc import Iterator, Sequence


def aligned(*table: Sequence[object]) -> Iterator[str]:
    """After a blank line. The first column is set to the left, and the others to the right."""
    from rich.cells import cell_len

    rows = [[" ".join(str(cell).split()) for cell in row] for row in table]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    yield ""
    for row in rows:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        yield "  ".join([row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]).rstrip()
