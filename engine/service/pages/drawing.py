"""The events of a dialogue as HTML. All the wording is theirs; a report's fragments draw most of them."""

from collections.abc import Iterable, Sequence

from ...dialogue.events import Conclusions, Event, LineTree, Notice, Standing
from ...explain.reasons.overview import Alert, Conclusion
from ...explain.reports import markup, summaries
from ...explain.reports.drawings import Ruler
from ...explain.reports.markup import name, text
from .controls import as_attribute

EXPLANATIONS = {"findings": "Findings", "how": "Proof", "why not": "Why not", "flip": "What would change it"}
_LONGEST_UNFOLDED = 160


def alerts(some: Iterable[Alert]) -> str:
    return "".join(f'<p class="alert {x.kind.replace(" ", "-")}"><b>{x.heading}:</b> {name(x.text)}</p>' for x in some)


def events(some: Iterable[Event]) -> str:
    """Notices and trees."""
    parts = []
    for event in some:
        if isinstance(event, Notice):
            parts.append(f'<p class="notice {event.role}">{text(event.text)}</p>')
        elif isinstance(event, LineTree):
            parts += map(markup.tree, event.lines)
    return "".join(parts)


def on_request(heading: str, kind: str) -> str:
    """An explanation that is fetched when it is opened."""
    return f'<details data-explain="{kind}"><summary>{heading}</summary><div class="explanation"></div></details>'


def explanations(goal: str, heading: str) -> str:
    buttons = "".join(
        f'<button type="button" data-explain="{kind}" aria-pressed="false">{label}</button>'
        for kind, label in EXPLANATIONS.items()
    )
    return (
        f'<details class="reasons" data-goal="{as_attribute(goal)}"><summary>{heading}</summary>'
        f'<div class="tabs">{buttons}</div><div class="explanation" aria-live="polite"></div></details>'
    )


def _standings(standings: Sequence[Standing], ruler: Ruler) -> str:
    def row(standing: Standing) -> str:
        certainty, low, high = standing.grade
        if len(standings) == 1:  # the headline has its bar
            return f"<li><span>{text(standing.could_be)}</span></li>"
        figures = ", ".join(filter(None, [standing.certainty, standing.could_be]))
        return f"<li><span>{name(standing.value)} {text(figures)}</span>{ruler.bar(certainty, (low, high))}</li>"

    return f'<ul class="standings">{"".join(map(row, standings))}</ul>' if standings else ""


def conclusions(event: Conclusions, in_full: bool) -> str:
    """Without the urgent advice, which stands above every view. Unless `in_full`, the grounds are one step away."""
    overview = event.overview
    grades = [x.grade for standings in event.standings.values() for x in standings]
    ruler = Ruler.holding(grade.low for grade in [*grades, *(x.grade for x in overview.conclusions)] if grade)

    def block(found: Conclusion) -> str:
        goal = found.result.goal
        headline = summaries.conclusion(found, ruler, found.rows() if in_full else [])
        standings = _standings(event.standings.get(goal, ()), ruler)
        return f'<div class="goal">{headline}{standings}{explanations(goal, "Reasons")}</div>'

    parts = [alerts(x for x in overview.alerts if x.kind == "no value" or (in_full and x.kind == "ask"))]
    parts += [f'<p class="advice"><b>Advice:</b> {name(advice)}</p>' for advice in overview.advice]
    if any(found.grade for found in overview.conclusions):
        parts.append(f'<div class="scale"><span>Certainty</span>{ruler.axis()}</div>')
    parts += map(block, overview.conclusions)
    for row in overview.others:
        if len(row.text) > _LONGEST_UNFOLDED and not in_full:
            parts.append(f"<details><summary>{row.heading} goals</summary>{text(row.text)}</details>")
        else:
            parts.append(summaries.headed_rows([row], "others"))
    parts.append(summaries.next_steps(overview.next))
    return "".join([*parts, summaries.headed_rows(overview.notes, "others")])


def answers(rows: Iterable[tuple[str, str, str]]) -> str:
    items = "".join(
        f'<li><span class="hint">{name(label)}</span> <span>{text(words)}</span> <button type="button" class="link" '
        f'data-change="{as_attribute(key)}" aria-label="Change {markup.attribute(label)}">Change</button></li>'
        for key, label, words in rows
    )
    return f'<section class="answers"><h2>Answers</h2><ul>{items}</ul></section>' if items else ""
