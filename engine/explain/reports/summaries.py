"""An overview and its charts as HTML fragments."""

from collections.abc import Iterable, Iterator, Sequence

from ...phrases import listed
from ..reasons.overview import Conclusion, Next, Overview, Row
from .blocks import Chart
from .drawings import Ruler
from .markup import name, text

_MOST_IN_FULL = 4


def ruler_for(overview: Overview | None, charts: Iterable[Chart] = ()) -> Ruler:
    grades = [conclusion.grade for conclusion in overview.conclusions] if overview else []
    return Ruler.holding([*(grade.low for grade in grades if grade), *(x.size for chart in charts for x in chart.bars)])


def headed_rows(rows: Sequence[Row], kind: str) -> str:
    """A heading that repeats is given once."""
    items = (
        ("" if place and rows[place - 1].heading == heading else f"<dt>{text(heading)}</dt>")
        + f"<dd>{text(words)}</dd>"
        for place, (heading, words) in enumerate(rows)
    )
    return f'<dl class="{kind}">{"".join(items)}</dl>' if rows else ""


def conclusion(found: Conclusion, ruler: Ruler, rows: Sequence[Row]) -> str:
    grade, state = found.grade, "settled" if found.result.settled else "not-settled"
    bar = ruler.bar(grade.certainty, (grade.low, grade.high)) if grade else ""
    headline = f"<p><b>{name(found.label)}</b>: {text(found.outcome)}</p>"
    return f'<div class="conclusion {state}">{headline}{bar}{headed_rows(rows, "grounds")}</div>'


def next_steps(steps: Sequence[Next]) -> str:
    return f'<dl class="next"><dt>Next</dt>{"".join(map(_next_step, steps))}</dl>' if steps else ""


def _next_step(step: Next) -> str:
    """Of many inputs only the first, which tell most, stand out."""
    first = ", ".join(step.labels[:_MOST_IN_FULL]) if len(step.labels) > 2 * _MOST_IN_FULL else f"{step.named}: "
    return f"<dd><b>{text(first)}</b>{text(str(step)[len(first) :])}</dd>"


def _grounds(conclusions: Sequence[Conclusion]) -> Iterator[list[Row]]:
    """Many conclusions leave their effects to the charts, and do not repeat a reason, so that all fit one screen."""
    before: list[Row] = []
    for found in conclusions:
        reasons = found.reason_rows()
        if len(conclusions) <= _MOST_IN_FULL:
            yield found.rows()
            continue
        is_charted = any(finding.effect for finding in found.findings)
        is_explained = reasons and all(reason.because for reason in found.reasons)
        findings = [] if is_charted and is_explained else found.finding_rows()
        is_repeat = len(reasons) == 1 and reasons == before
        yield [*([Row(reasons[0].heading, "as above")] if is_repeat else reasons), *findings, *found.rival_rows()[:1]]
        before = reasons


def _signpost(overview: Overview) -> str:
    """Many conclusions push the next steps off a short screen, so the first of those is named above them."""
    count, first = sum(not found.result.settled for found in overview.conclusions), overview.next[0].labels
    standing = f"Of {len(overview.conclusions)} conclusions, {count} {'is' if count == 1 else 'are'} not settled. "
    names = text(listed(first, _MOST_IN_FULL))
    return f'<p class="advice signpost">{standing if count else ""}Find out first: <b>{names}</b>.</p>'


def summary(overview: Overview, ruler: Ruler) -> str:
    parts = [
        f'<p class="alert {alert.kind.replace(" ", "-")}"><b>{alert.heading}:</b> {name(alert.text)}</p>'
        for alert in overview.alerts
    ]
    parts += [f'<p class="advice"><b>Advice:</b> {name(advice)}</p>' for advice in overview.advice]
    if len(overview.conclusions) > _MOST_IN_FULL and overview.next:
        parts.append(_signpost(overview))
    if grades := [found.grade for found in overview.conclusions if found.grade]:
        key = "Certainty, and in pale what it could be" if any(grade.is_open for grade in grades) else "Certainty"
        parts.append(f'<div class="scale"><span>{key}</span>{ruler.axis()}</div>')
    pairs = zip(overview.conclusions, _grounds(overview.conclusions), strict=True)
    parts += [conclusion(found, ruler, rows) for found, rows in pairs]
    parts.append(headed_rows(overview.others, "others"))
    parts.append(next_steps(overview.next))
    parts.append(headed_rows(overview.notes, "others"))
    kind = "summary many" if len(overview.conclusions) > _MOST_IN_FULL else "summary"
    return f'<div class="{kind}">' + "\n".join(filter(None, parts)) + "</div>"


def chart(data: Chart, ruler: Ruler) -> str:
    head = f'<tr><th scope="col" colspan="2">{text(data.title)}</th><td>{ruler.axis()}</td></tr>'
    rows = "".join(
        f'<tr class="{bar.kind}"><th scope="row">{text(bar.label)}</th>'
        f"<td>{bar.figure}</td><td>{ruler.bar(bar.size)}</td></tr>"
        for bar in data.bars
    )
    return (
        f'<table class="chart"><colgroup><col><col><col></colgroup><thead>{head}</thead><tbody>{rows}</tbody></table>'
    )
