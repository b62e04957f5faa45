"""The commands of a consultation: one function each, and a table that `help` and completion read."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...errors import InputError, suggestion
from ...explain import progress
from ...explain.lines import Explanation
from ...language.syntax.words import fold
from ...rulebase import load
from ..options.given import read_assignments, read_sensitivity
from .sitting import DEPTH, Sitting

_MOST_COMPLETIONS = 200
_FILE = re.compile(r'"([^"]+)"\s*(.*)|(\S+)\s*(.*)')


def _why(sitting: Sitting, _: str) -> None:
    if sitting.question is None:
        raise InputError("nothing is being asked; `how` explains a conclusion")
    sitting.screen.tree(progress.why(sitting.question, sitting.result))


def _how(sitting: Sitting, rest: str) -> None:
    statement, _, last = rest.rpartition(" ")
    is_value = fold(statement).endswith(" is")
    if fold(last) == "all" and not is_value and not sitting.book.model.find(rest):
        sitting.screen.tree(sitting.result.how(statement.strip() or None))
    else:
        sitting.screen.tree(sitting.result.how(rest or None, DEPTH))


def _why_not(sitting: Sitting, statement: str) -> None:
    sitting.screen.tree(sitting.result.why_not(statement))


def _what_if(sitting: Sitting, rest: str) -> None:
    sitting.screen.comparison(sitting.result.what_if(read_assignments(sitting.book.model, rest)))


def _flip(sitting: Sitting, goal: str) -> None:
    sitting.screen.tree(sitting.result.flip(goal or None))


def _plotted(sitting: Sitting) -> list[str]:
    plan = sitting.consultation.progress.plan
    return [str(s) for s in plan.steps if s.value is None and plan.model.symbols[s.name].terms]


def _plot(sitting: Sitting, name: str) -> None:
    result = sitting.result
    if not (names := [name] if name else [n for n in _plotted(sitting) if result.value(n) is not None][-4:]):
        raise InputError("no number with terms has a value yet; `plot NAME` shows the terms of one")
    for found in names:
        for row in result.plot(found, sitting.screen.console.width).split("\n"):
            sitting.screen.say(row)


def _rule_names(sitting: Sitting) -> list[str]:
    return [clause.written.name.text for clause in sitting.book.model.clauses if clause.written.name]


def _rule(sitting: Sitting, name: str) -> None:
    from ...explain.explainer import Explainer
    from ...explain.why_not import standing
    from ...language.syntax.formatter import format_statement

    wanted = fold(f"rule {name.strip('`')}")
    if not (clauses := [clause for clause in sitting.book.model.clauses if fold(clause.label) == wanted]):
        advice = suggestion(name, _rule_names(sitting), "the rules are")
        raise InputError(f"there is no rule `{name[:60]}`" + f"; {advice}" * bool(advice))
    for clause in clauses:
        sitting.screen.say(f"{clause.source.file}:{clause.source.place(clause.written.at)[0]}", "dim")
        sitting.screen.rules(format_statement(clause.written))
        sitting.screen.tree(Explanation(standing(Explainer(sitting.result), clause)))


def _facts(sitting: Sitting, _: str) -> None:
    sitting.screen.answers(result := sitting.result)
    if lines := progress.established(result):
        sitting.screen.heading("Concluded so far")
        sitting.screen.tree(Explanation(lines))


def _change(sitting: Sitting, rest: str) -> None:
    if "=" not in rest or sitting.book.model.find(rest):
        sitting.consultation.change(rest)
    else:
        with sitting.comparing():
            sitting.consultation.update(read_assignments(sitting.book.model, rest))


def _undo(sitting: Sitting, _: str) -> None:
    if not sitting.consultation.undo():
        raise InputError("there is no answer to take back")
    sitting.stopped, sitting.proving = False, sitting.consultation.focus
    sitting.screen.say("Undone.")


def _restart(sitting: Sitting, _: str) -> None:
    sitting.consultation.restart()
    sitting.stopped, sitting.proving = False, None
    sitting.own_files.clear()  # what follows may be another patient
    sitting.screen.say("Every answer is forgotten; `undo` brings them back.")


def _prove(sitting: Sitting, statement: str) -> None:
    sitting.consultation.prove(statement)
    sitting.proving = statement


def _reload(sitting: Sitting, _: str) -> None:
    from ...explain.traces.document import record_case

    if sitting.origin is None:
        raise InputError("these rules came from the trace; to use a file, start with `consult RULES --resume FILE`")
    recorded = record_case(sitting.book.model, sitting.consultation.case)
    earlier, sitting.book = sitting.book, load(sitting.origin)
    sitting.screen.say(f"Reloaded {sitting.origin}.")
    sitting.take_over(recorded, earlier)


def _path(text: str) -> str:
    if "\0" in text:
        raise InputError("a file's name cannot hold a NUL character")
    return os.path.expanduser(text[1:-1] if len(text) > 2 and text[0] == text[-1] in "\"'" else text)


def _save(sitting: Sitting, rest: str) -> None:
    path = _path(rest)
    is_own = os.path.realpath(path) in map(os.path.realpath, sitting.own_files)
    if os.path.isfile(path) and os.path.getsize(path) and not is_own:
        raise InputError(f"{path} already exists; choose another name, or type `save over {rest}`")
    _save_over(sitting, rest)


def _save_over(sitting: Sitting, rest: str) -> None:
    sitting.consultation.result.save(path := _path(rest))
    sitting.own_files.append(path)
    sitting.screen.say(f"Saved {path}, for `hedgerow explain`, `replay` and `consult --resume`.")


def _save_test(sitting: Sitting, rest: str) -> None:
    from .saving_tests import add_test

    match = _FILE.fullmatch(rest)
    assert match
    path, title = _path(match[1] or match[3]), (match[2] or match[4] or "").strip('"')
    add_test(sitting.consultation.result, path, title)
    sitting.screen.say(f"Added a test to {path}; `hedgerow test {path}` runs it.")


def _steps(sitting: Sitting, setting: str) -> None:
    if fold(setting) not in ("on", "off", ""):
        raise InputError("type `steps on` or `steps off`")
    sitting.shows_steps = fold(setting) == "on" if setting else sitting.shows_steps
    sitting.screen.say(f"Steps are {'on' if sitting.shows_steps else 'off'}.")


def _sensitivity(sitting: Sitting, setting: str) -> None:
    sitting.sensitivity = read_sensitivity(setting) if setting else sitting.sensitivity
    sitting.screen.say(f"The sensitivity is {sitting.sensitivity or 0:g}.")
    sitting.screen.conclusions(sitting.result, sitting.sensitivity)


def _done(sitting: Sitting, _: str) -> None:
    if sitting.question is None:
        sitting.conclude(again=True)
    sitting.consultation.resume()
    sitting.stopped, sitting.proving = True, None


def _continue(sitting: Sitting, _: str) -> None:
    sitting.consultation.resume()
    sitting.stopped, sitting.proving = False, None
    if sitting.question is None:
        raise InputError("no other answer could move a goal; `change INPUT` asks for one again")


def _help(sitting: Sitting, _: str) -> None:
    screen = sitting.screen
    screen.say("Answers: yes, n, 70%, yes 70%, 1.70 or 1,70, 55 kg, unknown, a value or the start of one,")
    screen.say("or several values with degrees: neg 80%, pos 20%.")
    screen.say()
    screen.table(
        ("Command", ""), [(f"{name} {c.takes}".strip(), c.summary) for name, c in COMMANDS.items() if c.summary]
    )
    screen.say()
    screen.say("Tab completes. Where a command is also an answer, begin it with /.", "dim")


def _quit(sitting: Sitting, _: str) -> None:
    sitting.left = True


def _statements(sitting: Sitting) -> Iterable[str]:
    return sorted(map(str, sitting.consultation.progress.plan.steps))


def _inputs(sitting: Sitting) -> Iterable[str]:
    return map(str, sitting.consultation.progress.plan.offsets)


class Command(NamedTuple):
    act: Callable[[Sitting, str], None]
    takes: str
    """What follows it, in brackets if that may be left out."""
    summary: str
    words: Callable[[Sitting], Iterable[str]] = lambda _: ()
    """What completion offers after it."""


COMMANDS = {
    "why": Command(_why, "", "the chain of rules from this question up to its goal"),
    "how": Command(_how, "[STATEMENT] [all]", "the proof; `all` opens what is folded", _statements),
    "why not": Command(_why_not, "STATEMENT", "what blocked each rule that could conclude it", _statements),
    "what if": Command(_what_if, "INPUT = ANSWER, …", "conclusions before and after; nothing is changed", _inputs),
    "flip": Command(_flip, "[GOAL]", "the least change that alters the conclusion", lambda s: s.result.goals),
    "plot": Command(_plot, "[NAME]", "a number's terms, with its value marked", _plotted),
    "rule": Command(_rule, "NAME", "a rule's text, and how it stands", _rule_names),
    "facts": Command(_facts, "", "the answers, and what has been concluded"),
    "change": Command(_change, "INPUT [= ANSWER]", "answer again", _inputs),
    "undo": Command(_undo, "", "take back the last answer"),
    "restart": Command(_restart, "", "forget every answer"),
    "prove": Command(_prove, "STATEMENT", "ask only what bears on it, then go on", _statements),
    "reload": Command(_reload, "", "read the rule file again, keeping the answers that fit"),
    "save": Command(_save, "FILE", "write the trace"),
    "save over": Command(_save_over, "FILE", ""),
    "save test": Command(_save_test, "FILE [TITLE]", "add this case to a rule file, as a test"),
    "save as test": Command(_save_test, "FILE [TITLE]", ""),
    "steps": Command(_steps, "[on|off]", "show or quiet the steps after each answer", lambda _: ("on", "off")),
    "sensitivity": Command(_sensitivity, "[0..100]", "list a choice's values: 0 all with support, 100 the best"),
    "done": Command(_done, "", "stop asking, and show the conclusions"),
    "continue": Command(_continue, "", "go back to the questions"),
    "help": Command(_help, "", "this list"),
    "quit": Command(_quit, "", "leave; so do Ctrl-D and Ctrl-C"),
    "exit": Command(_quit, "", ""),
}


def find_command(line: str) -> tuple[str, str] | None:
    """The command that a line begins with, and the rest of the line."""
    for count in 3, 2, 1:
        parts = line.split(None, count)
        name, rest = " ".join(parts[:count]).lower(), "".join(parts[count:])
        name = name if rest else name.removesuffix("?")
        if name in COMMANDS and (COMMANDS[name].takes or not rest or name == "help"):
            return name, rest
    return None


def obey(sitting: Sitting, name: str, rest: str) -> None:
    command = COMMANDS[name]
    if not rest and command.takes[:1].isalpha():
        raise InputError(f"type `{name} {command.takes}`")
    is_question = "STATEMENT" in command.takes and not sitting.book.model.find(rest)
    command.act(sitting, rest.removesuffix("?").rstrip() if is_question else rest)


def completions(sitting: Sitting, typed: str) -> list[tuple[str, int]]:
    """What could end a line, each with how many of its characters are typed already."""
    found = find_command(typed) if " " in typed else None
    if found:
        start, words = re.split(r",\s*", found[1])[-1], COMMANDS[found[0]].words(sitting)
    else:
        start, words = re.split(r",\s*", typed)[-1], sitting.answer_words()
    offers = [(word, len(start)) for word in words if fold(word).startswith(fold(start))]
    offers += [(name, len(typed)) for name in COMMANDS if name.startswith(typed.lower()) and COMMANDS[name].summary]
    return offers[:_MOST_COMPLETIONS]
