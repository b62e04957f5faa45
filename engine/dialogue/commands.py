"""The commands of a consultation: one function each, and a table that `help` and completion read."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..errors import InputError, suggestion
from ..explain import progress
from ..explain.explainer import Explainer
from ..explain.reasons.contrast import contrast
from ..explain.reasons.gathering import overview
from ..explain.reasons.summary import summary
from ..explain.what_if import compare
from ..explain.why_not import standing
from ..inference.consulting.consultation import Consultation
from ..language.model import Clause
from ..language.syntax.formatter import format_statement
from ..language.syntax.words import fold
from ..result import Result
from .asking import ask, why_asked
from .assignments import by_name, read_assignments, read_sensitivity
from .events import Event, Help, LineTree, Notice, RuleText, Terms
from .files import reload, save, save_over, save_test
from .following import STEPS, conversions
from .results import answers_event, comparison_events, conclusion_events
from .state import SessionState

PROOF_DEPTH = 2
"""How many levels of statements a proof shows before it folds."""
_MOST_COMPLETIONS = 200
_NOT = re.compile(r",?\s(?:and\s|but\s)?not\s+", re.IGNORECASE)


def _why(session: SessionState, rest: str) -> Iterable[Event]:
    if rest:
        yield from _why_this(session, rest)
    elif session.question is None:
        raise InputError("nothing is being asked", "`how` explains a conclusion", code="bad-command")
    else:
        yield why_asked(session.consultation, session.question)


def _why_this(session: SessionState, rest: str) -> Iterable[Event]:
    """`why A not B`. `why A` is `how A`, and `why x is not a` is `why not x is a`."""
    first, *others = [rest] if session.book.model.find(rest) else _NOT.split(rest, maxsplit=1)
    if not others:
        return _how(session, rest)
    if fold(first).endswith(" is"):
        return _why_not(session, f"{first} {others[0]}")
    first, second = (by_name(session.book.model, text) for text in (first, others[0]))
    return [LineTree(contrast(session.result, first, second).lines)]


def _next(session: SessionState, _: str) -> Iterable[Event]:
    found = overview(session.result)
    lines = [f"{alert.heading}: {alert.text}" for alert in found.alerts if alert.kind == "ask"]
    return map(Notice, [*lines, *map(str, found.next)] or ["No missing answer could change a conclusion."])


def _summary(session: SessionState, _: str) -> Iterable[Event]:
    return map(Notice, summary(overview(session.result)).split("\n"))


def _how(session: SessionState, rest: str) -> Iterable[Event]:
    statement, _, last = rest.rpartition(" ")
    is_value = fold(statement).endswith(" is")
    if fold(last) == "all" and not is_value and not session.book.model.find(rest):
        yield LineTree(session.result.how(statement.strip() or None).lines)
    else:
        yield LineTree(session.result.how(rest or None, PROOF_DEPTH).lines)


def _why_not(session: SessionState, statement: str) -> Iterable[Event]:
    yield LineTree(session.result.why_not(statement).lines)


def _what_if(session: SessionState, rest: str) -> Iterable[Event]:
    before = session.result
    after = before.engine.evaluate(_changed(session, rest).case, before.defaults)
    return [*conversions(before, after), *comparison_events(compare(before, after))]


def _flip(session: SessionState, goal: str) -> Iterable[Event]:
    yield LineTree(session.result.flip(goal or None).lines)


def _plotted(session: SessionState) -> list[str]:
    plan = session.consultation.progress.plan
    return [str(s) for s in plan.steps if s.value is None and plan.model.symbols[s.name].terms]


def _plot(session: SessionState, name: str) -> Iterable[Event]:
    from ..explain.plots import plot

    result = session.result
    if not (names := [name] if name else [n for n in _plotted(session) if result.value(n) is not None][-4:]):
        raise InputError(
            "no number with terms has a value yet", "`plot NAME` shows the terms of one", code="bad-command"
        )
    return [Terms(plot(Explainer(holder), step)) for holder, step in map(result.locate, names)]


def _named_rules(session: SessionState) -> dict[str, Clause]:
    return {clause.written.name.text: clause for clause in session.book.model.clauses if clause.written.name}


def _rule(session: SessionState, name: str) -> Iterable[Event]:
    rules, wanted = _named_rules(session), fold(name.strip("`"))
    if not (clause := next((rules[own] for own in rules if fold(own) == wanted), None)):
        advice = suggestion(name, rules, "the rules are")
        raise InputError(f"there is no rule `{name[:60]}`", advice, code="unknown-name")
    yield Notice(f"{clause.source.file}:{clause.source.place(clause.written.at)[0]}", "hint")
    yield RuleText(format_statement(clause.written))
    yield LineTree(standing(Explainer(session.result), clause))


def _facts(session: SessionState, _: str) -> Iterable[Event]:
    yield answers_event(result := session.result)
    if lines := progress.established(result):
        yield from (Notice("Concluded so far", "heading"), LineTree(lines))


def _change(session: SessionState, rest: str) -> Iterable[Event]:
    if "=" not in rest or session.book.model.find(rest):
        session.consultation.change(rest)
        return []
    before = session.result
    session.consultation = _changed(session, rest)
    return session.changes_since(before)


def _changed(session: SessionState, assignments: str) -> Consultation[Result]:
    return session.consultation.with_changes(read_assignments(session.book.model, assignments))


def _undo(session: SessionState, _: str) -> Iterable[Event]:
    if not session.consultation.undo():
        raise InputError("there is no answer to take back", code="bad-command")
    session.stopped, session.proving = False, session.consultation.focus
    yield Notice("Undone.")


def _restart(session: SessionState, _: str) -> Iterable[Event]:
    session.consultation.restart()
    session.stopped, session.proving = False, None
    session.own_files.clear()  # what follows may be another patient
    yield Notice("Every answer is forgotten; `undo` brings them back.")
    if session.about:
        session.about = {}
        yield Notice("The notes from `--about` will not be saved again, since this may be another case.", "warning")


def _prove(session: SessionState, statement: str) -> Iterable[Event]:
    session.consultation.prove(statement)
    session.proving = statement
    return []


def _steps(session: SessionState, setting: str) -> Iterable[Event]:
    if setting and fold(setting) not in STEPS:
        raise InputError("type `steps on`, `steps off` or `steps full`", code="bad-command")
    session.steps = next((steps for steps in STEPS if steps == fold(setting)), session.steps)
    yield Notice(f"Steps are {'shown in full' if session.steps == 'full' else session.steps}.")


def _sensitivity(session: SessionState, setting: str) -> Iterable[Event]:
    session.sensitivity = read_sensitivity(setting) if setting else session.sensitivity
    yield Notice(f"The sensitivity is {session.sensitivity:g}.")
    yield from conclusion_events(session.result, session.sensitivity)


def _done(session: SessionState, _: str) -> Iterable[Event]:
    if session.question is None:
        yield from session.conclude(again=True)
    session.consultation.resume()
    session.stopped, session.proving = True, None


def _continue(session: SessionState, _: str) -> Iterable[Event]:
    session.consultation.resume()
    session.stopped, session.proving = False, None
    if session.question is None:
        raise InputError("no other answer could move a goal", "`change INPUT` asks for one again", code="bad-command")
    return []


def _help(session: SessionState, _: str) -> Iterable[Event]:
    answers = [
        "Answers: yes, n, 70%, yes 70%, 1.70 or 1,70, 55 kg, 2017-04-06, a value or the start of one,",
        "or several values with degrees: neg 80%, pos 20%. If you do not know, type unknown.",
    ]
    yield Help(answers, [(f"{name} {c.takes}".strip(), c.summary) for name, c in offered(session).items() if c.summary])


def _quit(session: SessionState, _: str) -> Iterable[Event]:
    session.has_ended = True
    return []


def _statements(session: SessionState) -> Iterable[str]:
    plan = session.consultation.progress.plan
    named = (atom for atom in plan.steps if plan.grounding.unnamed.keys().isdisjoint(atom.arguments))
    return sorted(str(atom) for atom in named if not plan.model.symbols[atom.name].is_implied)


def _goals(session: SessionState) -> Iterable[str]:
    return session.result.goals


def _inputs(session: SessionState) -> Iterable[str]:
    model, plan = session.book.model, session.consultation.progress.plan
    lists = (symbol.name for symbol in model.with_role("input") if symbol.arity)
    return [*lists, *(str(atom) for atom in plan.offsets if plan.grounding.unnamed.keys().isdisjoint(atom.arguments))]


class Command(NamedTuple):
    act: Callable[[SessionState, str], Iterable[Event]]
    needs: str
    """What must follow it."""
    may_take: str
    summary: str
    words: Callable[[SessionState], Iterable[str]] = lambda _: ()
    """What completion offers after it."""
    uses_files: bool = False

    @property
    def takes(self) -> str:
        return f"{self.needs} {self.may_take}".strip()


COMMANDS = {
    "why": Command(_why, "", "[A not B]", "why this is asked; or what puts A ahead of B", _statements),
    "how": Command(_how, "", "[STATEMENT] [all]", "the proof; `all` opens what is folded", _statements),
    "why not": Command(_why_not, "STATEMENT", "", "what blocked each rule that could conclude it", _statements),
    "what if": Command(_what_if, "INPUT = ANSWER, …", "", "conclusions before and after; nothing is changed", _inputs),
    "flip": Command(_flip, "", "[GOAL]", "the least change that alters the conclusion", _goals),
    "plot": Command(_plot, "", "[NAME]", "a number's terms, with its value marked", _plotted),
    "rule": Command(_rule, "NAME", "", "a rule's text, and how it stands", _named_rules),
    "next": Command(_next, "", "", "what to find out next"),
    "summary": Command(_summary, "", "", "the advice, the conclusions and their reasons, in a few sentences"),
    "facts": Command(_facts, "", "", "the answers, and what has been concluded"),
    "change": Command(_change, "INPUT", "[= ANSWER]", "answer again", _inputs),
    "undo": Command(_undo, "", "", "take back the last answer; so does `back`"),
    "back": Command(_undo, "", "", ""),
    "restart": Command(_restart, "", "", "forget every answer"),
    "prove": Command(_prove, "STATEMENT", "", "ask only what bears on it, then go on", _statements),
    "reload": Command(reload, "", "", "read the rule file again, keeping the answers that fit", uses_files=True),
    "save": Command(save, "FILE", "", "write the trace", uses_files=True),
    "save over": Command(save_over, "FILE", "", "", uses_files=True),
    "save test": Command(save_test, "FILE", "[TITLE]", "add this case to a rule file, as a test", uses_files=True),
    "save as test": Command(save_test, "FILE", "[TITLE]", "", uses_files=True),
    "steps": Command(
        _steps, "", "[on|off|full]", "a line for each rule that fires, none, or the arithmetic", lambda _: STEPS
    ),
    "sensitivity": Command(_sensitivity, "", "[0..100]", "list a choice's values: 0 all with support, 100 the best"),
    "done": Command(_done, "", "", "stop asking, and show the conclusions"),
    "continue": Command(_continue, "", "", "go back to the questions"),
    "help": Command(_help, "", "", "this list"),
    "quit": Command(_quit, "", "", "leave; so do Ctrl-D and Ctrl-C"),
    "exit": Command(_quit, "", "", ""),
}


def offered(session: SessionState) -> dict[str, Command]:
    return {name: command for name, command in COMMANDS.items() if session.files or not command.uses_files}


def find_command(line: str) -> tuple[str, str] | None:
    """The command that a line begins with, and the rest of the line."""
    for count in 3, 2, 1:
        parts = line.split(None, count)
        name, rest = " ".join(parts[:count]).lower(), "".join(parts[count:])
        name = name if rest else name.removesuffix("?")
        if name in COMMANDS and (COMMANDS[name].takes or not rest or name == "help"):
            return name, rest
    return None


def obey(session: SessionState, name: str, rest: str) -> Iterable[Event]:
    if (command := offered(session).get(name)) is None:
        raise InputError(f"`{name}` is not offered here", code="withheld-command")
    if not rest and command.needs:
        raise InputError(f"type `{name} {command.takes}`", code="bad-command")
    rest = by_name(session.book.model, rest) if command.words in (_statements, _inputs, _goals, _plotted) else rest
    is_question = command.words is _statements and not session.book.model.find(rest)
    return command.act(session, rest.removesuffix("?").rstrip() if is_question else rest)


def completions(session: SessionState, typed: str) -> list[tuple[str, int]]:
    """What could end a line, each with how many of its characters are typed already."""
    found, question = find_command(typed) if " " in typed else None, session.question
    if found:
        start, words = re.split(r",\s*", found[1])[-1], COMMANDS[found[0]].words(session)
    else:
        start, words = re.split(r",\s*", typed)[-1], ask(session.consultation, question).words if question else ()
    offers = [(word, len(start)) for word in words if fold(word).startswith(fold(start))]
    offers += [
        (name, len(typed)) for name, c in offered(session).items() if name.startswith(typed.lower()) and c.summary
    ]
    return offers[:_MOST_COMPLETIONS]
