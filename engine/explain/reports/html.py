"""A report as one page with no script, and nothing to fetch. All text passes through `_text`."""

from html import escape
from importlib.resources import files

from ..conclusions import GoalResult, Grade
from ..figures import degree, graded, number
from ..lines import Line, one_line
from ..plots import Plot, height
from .report import Block, Report, Table

_OPEN_LEVELS = 4
_WIDTH, _HEIGHT, _LEFT, _TOP = 400, 110, 26, 20
_STYLES = 6


def _text(text: str) -> str:
    return escape(one_line(text))


def _bar(grade: Grade) -> str:
    """The certainty as a solid bar, on its range as a pale one."""
    least = -1.0 if grade.low < 0 else 0.0

    def rect(a: float, b: float, name: str) -> str:
        x, width = 100 * (min(a, b) - least) / (1 - least), 100 * abs(b - a) / (1 - least)
        return f'<rect class="{name}" x="{x:.1f}" width="{width:.1f}" height="12"/>'

    rects = rect(least, 1, "track") + rect(grade.low, grade.high, "range")
    rects += rect(0, grade.certainty, "for" if grade.certainty >= 0 else "against")
    return f'<svg class="bar" viewBox="0 0 100 12" role="img" aria-label="{graded(*grade)}">{rects}</svg>'


def _conclusion(conclusion: GoalResult) -> str:
    state = "settled" if conclusion.settled else "not settled"
    sentence = "{}<b>{}</b>{}".format(*map(_text, conclusion.sentence_parts()))
    bar = _bar(conclusion.shown_grade) if conclusion.shown_grade else ""
    side = f'<div class="state">{bar}<span>{state}</span></div>'
    return f'<div class="conclusion {state.replace(" ", "-")}"><p>{sentence}</p>{side}</div>'


def _tree(line: Line, level: int = 0) -> str:
    text = "".join(f'<span class="{role}">{escape(piece)}</span>' for piece, role in line.parts())
    text += f'<span class="note">{_text(line.note)}</span>' if line.note else ""
    if not line.children:
        return f'<div class="leaf">{text}</div>'
    children = "".join([_tree(child, level + 1) for child in line.children])
    state = " open" if level < _OPEN_LEVELS else ""
    return f'<details{state}><summary>{text}</summary><div class="below">{children}</div></details>'


def _table(table: Table) -> str:
    used = [index for index in range(len(table.headings)) if any(row[index] for row in table.rows)]
    head = "".join(f'<th scope="col">{table.headings[index]}</th>' for index in used)
    body = "\n".join(f"<tr>{''.join(f'<td>{_text(row[index])}</td>' for index in used)}</tr>" for row in table.rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _plot(plot: Plot) -> str:
    (low, high), places = plot.bounds, plot.fine_places()

    def x_of(x: float) -> float:
        return round(_LEFT + _WIDTH * (x - low) / (high - low), 1)

    def points(heights: list[float]) -> str:
        return " ".join(f"{x_of(x)},{_TOP + _HEIGHT * (1 - y):.1f}" for x, y in zip(places, heights, strict=True))

    def words(x: float, y: float, anchor: str, text: str) -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'

    base, right = _TOP + _HEIGHT, _LEFT + _WIDTH
    parts = [f'<path class="axis" d="M{_LEFT} {_TOP}V{base}H{right}"/>']
    parts += [words(_LEFT - 5, _TOP + 4, "end", "1"), words(_LEFT - 5, base + 4, "end", "0")]
    parts += [
        words(_LEFT, base + 16, "start", number(low, digits=4)),
        words(right, base + 16, "end", number(high, digits=4)),
    ]
    if plot.joined:
        area = points([plot.joined_height(x) for x in places])
        parts.append(f'<polygon class="joined" points="{_LEFT},{base} {area} {right},{base}"/>')
    legend = []
    for index, (term, shape) in enumerate(plot.terms.items()):
        style = f"term t{index % _STYLES}"
        parts.append(f'<polyline class="{style}" points="{points([height(shape, x) for x in places])}"/>')
        sample = f'<svg viewBox="0 0 24 8" aria-hidden="true"><path class="{style}" d="M0 4H24"/></svg>'
        legend.append(f"<li>{sample} {_text(term)} <b>{degree(plot.degrees[term]) if plot.degrees else ''}</b></li>")
    if plot.value is not None:
        x = x_of(plot.value)
        anchor = "start" if x < _LEFT + 30 else "end" if x > right - 30 else "middle"
        parts += [f'<path class="value" d="M{x} {_TOP - 4}V{base}"/>', words(x, _TOP - 8, anchor, number(plot.value))]
    caption = _text(plot.caption)
    drawing = f'<svg viewBox="0 0 {right + 8} {base + 22}" role="img" aria-label="{caption}">{"".join(parts)}</svg>'
    return f'<figure>{drawing}<ul class="legend">{"".join(legend)}</ul><figcaption>{caption}</figcaption></figure>'


def _block(block: Block) -> str:
    match block:
        case GoalResult():
            return _conclusion(block)
        case Table():
            return _table(block)
        case Line():
            return f'<div class="tree">{_tree(block)}</div>'
        case Plot():
            return _plot(block)
    return f"<p>{_text(block)}</p>"


def page(report: Report) -> str:
    style = files(__package__).joinpath("report.css").read_text("utf-8")
    links = "".join(f'<a href="#s{i}">{section.heading}</a> ' for i, section in enumerate(report.sections))
    sections = "\n".join(
        f'<section id="s{i}"><h2>{heading}</h2>\n' + "\n".join(map(_block, blocks)) + "</section>"
        for i, (heading, blocks) in enumerate(report.sections)
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{_text(report.title)}</title>
<style>
{style}</style>
</head>
<body>
<header><h1>{_text(report.title)}</h1><nav aria-label="Sections">{links}</nav></header>
<main>
{sections}
</main>
<footer>{_text(report.provenance)}</footer>
</body>
</html>
"""
