"""What a consultation's page asks for: one question, the form, the summary, explanations and downloads.

Each request has all the `answers` so far, and perhaps some that have just been `given`.
"""

from collections.abc import Iterable
from typing import Any

from ...dialogue.asking import ask, why_asked
from ...dialogue.events import Conclusions, Event, LineTree, Notice
from ...dialogue.following import conversions, new_names, steps_between
from ...dialogue.results import conclusion_events
from ...errors import InputError
from ...explain.reasons.gathering import overview
from ...explain.reports import markup, summaries
from ...explain.reports.charts import charts_of
from ...explain.reports.markup import name, text
from ...explain.traces.document import trace_text
from ...result import Result
from ...rulebase import Rulebase
from ..api import read_case_request
from ..messages import JSON, Reply, html_reply, json_reply
from . import drawing
from .answers import Taken, ask_for, form_keys, shown, take, with_given
from .controls import fieldset

_FIELDS = {"given": dict, "change": str, "about": dict, "kind": str, "goal": str, "fields": list}
_MOST_OTHER_GOALS = 60
_SETTLED = "Every goal is settled. More answers can only move certainties."


class _Request:
    def __init__(self, book: Rulebase, body: bytes) -> None:
        self.fields = read_case_request(book, body, _FIELDS)
        self.given: dict[str, Any] = self.fields.get("given", {})
        self.before = take(book, self.fields["answers"])
        self.after = with_given(book, self.before.answers, self.given) if self.given else self.before
        self.faults = {key: error for key, error in self.after.faults.items() if key in self.given}
        self.consultation = self.after.consultation

    def refusals(self) -> Reply:
        faults = [
            {"name": key, "text": _beside_field(key, x), "meant": x.advice.meant} for key, x in self.faults.items()
        ]
        return json_reply({"faults": faults})

    def dropped(self) -> str:
        return drawing.events([*self.before.dropped, *(self.after.dropped if self.given else ())])

    def concluded(self, weighed: bool = False) -> tuple[str, str]:
        """The urgent advice, and the other conclusions under their heading."""
        result, urgent = self.consultation.result, ""
        parts = ['<h2 tabindex="-1">Summary</h2>' if weighed else "<h2>Conclusions so far</h2>"]
        for event in conclusion_events(result, weighed=weighed):
            if isinstance(event, Conclusions):
                urgent = drawing.alerts(alert for alert in event.overview.alerts if alert.kind == "urgent")
                parts.append(drawing.conclusions(event, in_full=weighed))
                if weighed:
                    parts.append(_other_goals(result, {found.result.goal for found in event.overview.conclusions}))
            else:
                parts.append(drawing.events([event]))
        return urgent, "".join(parts)

    def drawn(self, main: str, weighed: bool = False) -> Reply:
        """The summary is `weighed`, and has its conclusions first. The other views have them at their side."""
        (urgent, found), answers = self.concluded(weighed), drawing.answers(shown(self.after))
        if weighed:
            first, second = f'<section class="results">{found}{main}</section>', answers
        else:
            first, second = main, f'<section class="so-far">{found}</section>{answers}'
        view = f'{self.dropped()}<div class="columns"><div>{first}</div><div>{second}</div></div>'
        return json_reply({"answers": self.after.answers, "urgent": urgent, "view": view})


def _unticked(message: str) -> str:
    return message.replace("`", "")


def _beside_field(key: str, error: InputError) -> str:
    """The field says which input it is, and buttons take the place of a slip's advice about quotes."""
    if error.code == "slip" and error.advice.meant:
        return f"No rule knows that name. Did you mean {error.advice.meant}?"
    return _unticked(str(error).removeprefix(f"`{key}`: "))


def _other_goals(result: Result, drawn: set[str]) -> str:
    others = [goal for goal in result.conclusions() if goal.goal not in drawn][:_MOST_OTHER_GOALS]
    items = "".join(drawing.explanations(goal.goal, name(goal.label)) for goal in others)
    return f'<details class="more"><summary>Reasons for the other goals</summary>{items}</details>' if items else ""


def _followed(before: Taken, after: Taken) -> str:
    earlier, later = before.consultation.progress, after.consultation.progress
    known = list(conversions(later, earlier))
    read = [notice for notice in conversions(earlier, later) if notice not in known]
    drawn = drawing.events([*read, *new_names(earlier, later), *steps_between(earlier, later)])
    return f'<section class="followed"><h2>From the last answer</h2>{drawn}</section>' if drawn else ""


def step(book: Rulebase, body: bytes) -> Reply:
    """The next question, or the one whose answer is to `change`. With neither, there is no `view`."""
    request = _Request(book, body)
    if request.faults:
        return request.refusals()
    consultation, key = request.consultation, request.fields.get("change")
    if key in request.after.answers:
        asked, note = ask_for(consultation, key), ""
    elif consultation.question:
        asked, note = ask(consultation, consultation.question), drawing.on_request("Why is this asked?", "why")
    else:
        return json_reply({"answers": request.after.answers, "notices": request.dropped()})
    main = f'<form class="question" method="post" novalidate autocomplete="off">{fieldset(asked, 0, True)}{note}</form>'
    if consultation.settled:
        finish = '<button type="button" data-view="summary">Finish now</button>'
        main = f'<div class="enough"><p>{_SETTLED}</p>{finish}</div>{main}'
    return request.drawn(main + (_followed(request.before, request.after) if request.given else ""))


def form(book: Rulebase, body: bytes) -> Reply:
    """Once it is sent with the `fields` that it had, it has a `view` only if the answers call for others."""
    request = _Request(book, body)
    if request.faults:
        return request.refusals()
    keys, had, note = form_keys(request.after), request.fields.get("fields"), "Answer what you know, in any order."
    if had is not None:
        if all(key in had for key in keys):
            return json_reply({"answers": request.after.answers, "notices": request.dropped()})
        note = "Those answers have led to more questions."
    fields = "".join(fieldset(ask_for(request.consultation, key), place, False) for place, key in enumerate(keys))
    return request.drawn(
        f'<form class="whole" method="post" novalidate autocomplete="off"><h2 tabindex="-1">{note}</h2>'
        f'{fields}<div class="buttons"><button class="primary">Show the summary</button></div></form>'
    )


def preview(book: Rulebase, body: bytes) -> Reply:
    """What follows from a form that is being filled in. A field with a fault counts as blank."""
    urgent, found = _Request(book, body).concluded()
    return json_reply({"urgent": urgent, "view": found})


def check(book: Rulebase, body: bytes) -> Reply:
    """Only the faults of what is `given`."""
    return _Request(book, body).refusals()


def summary(book: Rulebase, body: bytes) -> Reply:
    request, model, left = _Request(book, body), book.model, ""
    if request.consultation.question:
        resume = '<button type="button" data-view="step">Go on with the questions</button>'
        left = f'<div class="enough"><p>Some questions are left, and their answers count as unknown.</p>{resume}</div>'
    rules = " · ".join(filter(None, [model.version and f"Rules version {model.version}", model.citation]))
    return request.drawn(
        f"""<div class="more">{drawing.on_request("The whole proof", "how")}</div>{left}
<div class="keeping"><label class="reference">Case reference
<span class="hint">(optional, for the printout and the files)</span>
<input type="text" id="reference" placeholder=" " autocomplete="off" spellcheck="false"></label><p id="notes"></p>
<div class="buttons"><button type="button" class="primary" data-do="print">Print</button>
<button type="button" data-download="report">Download the report</button>
<button type="button" data-download="trace">Download the trace</button></div></div>
<p class="hint">{text(rules)}</p>""",
        weighed=True,
    )


def _findings(result: Result, goal: str) -> str:
    whole = overview(result)
    for found in (x for x in whole.conclusions if x.result.goal == goal):
        charts = list(charts_of(found))
        rows = found.reason_rows() if any(finding.effect for finding in found.findings) else found.rows()
        drawn = [summaries.chart(chart, summaries.ruler_for(whole, charts)) for chart in charts]
        if drawn or rows:
            return summaries.headed_rows(rows, "grounds") + "".join(drawn)
    return drawing.events([Notice("No answer counts for or against it.")])


def _explanation(request: _Request) -> str:
    consultation, kind, goal = request.consultation, request.fields.get("kind"), request.fields.get("goal")
    result = consultation.result
    found: Iterable[Event]
    if kind == "why" and consultation.question:
        found = [why_asked(consultation, consultation.question)]
    elif kind == "how":
        return markup.proof(result.how(goal).lines)
    elif kind == "findings" and goal:
        return _findings(result, goal)
    elif kind == "why not" and goal:
        found = [LineTree(result.why_not(goal).lines)]
    elif kind == "flip":
        found = [LineTree(result.flip(goal).lines)]
    else:
        raise InputError("there is nothing of that kind to explain", code="bad-request")
    return drawing.events(found)


def explain(book: Rulebase, body: bytes) -> Reply:
    request = _Request(book, body)
    try:
        return json_reply({"view": _explanation(request)})
    except InputError as error:
        return json_reply({"view": drawing.events([Notice(_unticked(str(error)))])})


def _finished(book: Rulebase, body: bytes) -> tuple[Result, dict[str, str]]:
    """A file is never made from fewer answers than the page shows."""
    request = read_case_request(book, body, _FIELDS)
    return book.consult(request["answers"]).result, request.get("about", {})


def report(book: Rulebase, body: bytes) -> Reply:
    result, about = _finished(book, body)
    return html_reply(result.html(about))


def trace(book: Rulebase, body: bytes) -> Reply:
    result, about = _finished(book, body)
    return Reply(trace_text(result.trace(about)).encode(), JSON)
