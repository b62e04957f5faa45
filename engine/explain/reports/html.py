"""A report as one page with no script, and nothing to fetch."""

from collections.abc import Iterable
from importlib.resources import files
from typing import assert_never

from ..lines import Explanation, Line
from ..plots import Plot
from ..reasons.overview import Overview
from . import drawings, markup, summaries
from .blocks import Block, Chart, Report, Section, Table
from .drawings import Ruler
from .markup import attribute, name, text


def stylesheet(*names: str) -> str:
    """`tokens` has the colours of each theme, `fragments` styles what this package draws, and `page` places it."""
    return "".join(files(__package__).joinpath(f"{each}.css").read_text("utf-8") for each in names)


def fragment(block: Block, ruler: Ruler) -> str:
    match block:
        case str():
            return f"<p>{text(block)}</p>"
        case Overview():
            return summaries.summary(block, ruler)
        case Chart():
            return summaries.chart(block, ruler)
        case Table():
            return markup.table(block)
        case Explanation():
            return markup.proof(block.lines)
        case Line():
            return markup.tree(block)
        case Plot():
            return drawings.figure(block)
        case _:
            assert_never(block)


def _anchor(section: Section) -> str:
    return "-".join(section.heading.lower().replace(",", "").split())


def page(report: Report) -> str:
    blocks = [block for section in report.opening for block in section.blocks]
    overview = next((block for block in blocks if isinstance(block, Overview)), None)
    ruler = summaries.ruler_for(overview, (block for block in blocks if isinstance(block, Chart)))

    def sections(some: Iterable[Section]) -> str:
        return "\n".join(
            f'<section id="{_anchor(section)}"><h2>{section.heading}</h2>\n'
            + "\n".join(fragment(block, ruler) for block in section.blocks)
            + "</section>"
            for section in some
        )

    case = "".join(f"<div><dt>{name(key)}</dt><dd>{name(value)}</dd></div>" for key, value in report.case)
    links = "".join(f'<a href="#{_anchor(section)}">{section.heading}</a> ' for section in report.details)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{attribute(report.title)}</title>
<style>
{stylesheet("tokens", "fragments", "page")}</style>
</head>
<body>
<header><h1>{name(report.title)}</h1>{f'<dl class="case">{case}</dl>' if case else ""}</header>
<main>
<div class="opening"><div>
{sections(report.opening)}
</div>
{sections([report.answers] if report.answers else [])}
</div>
<div class="details"><nav aria-label="The working">{links}</nav>
{sections(report.details)}
</div>
</main>
<footer>{text(report.provenance)}</footer>
</body>
</html>
"""
