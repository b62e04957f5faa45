"""`hedgerow learn radd`, and its `--update`."""

from __future__ import annotations

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...errors import bad_option, bad_table, printable
from ...language.syntax.tree import Word
from ...language.syntax.words import fold
from ..main import WrongCall
from ..options.table_options import note, tell_line
from ..options.training import column_named, learn_and_save, read_labelled, read_training, share, whole_number

if TYPE_CHECKING:
    from ...learn.radd import RADDClassifier
    from ...learn.radd.updating import Corrected
    from ...rulebase import Rulebase

_MOST_LISTED = 20
_share = share(lambda number: 0 <= number < 1, "below 1")


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("radd").add_argument
    add("--spread", type=float, default=0.85, metavar="N", help="the width that a unit starts with (default 0.85)")
    add(
        "--error-goal", type=_share, default=0.01, metavar="SHARE", help="add units until so few rows err (default 1%%)"
    )
    add("--max-units", type=whole_number(2), metavar="N", help="grow this far for the goal (default: while it pays)")
    add("--dropout", type=_share, default=0.15, metavar="SHARE", help="of inputs, hidden in training (default 15%%)")


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser)
    retrain = "corrected cases: retrain the rules in --out with them too, if its error on them passes the goal"
    parser.add_argument("--update", metavar="NEW_CASES", help=retrain)


def estimator(arguments: argparse.Namespace) -> RADDClassifier:
    from ...learn.radd import RADDClassifier

    options = {name: getattr(arguments, name) for name in ("spread", "error_goal", "max_units", "dropout")}
    return RADDClassifier(**options, random_state=arguments.seed)


def _read_corrected(arguments: argparse.Namespace) -> Corrected:
    from ...learn.intake import Dataset
    from ...learn.radd.updating import corrected

    table, labels, goal = read_labelled(arguments, arguments.data)
    plain = argparse.Namespace(**{**vars(arguments), "ignore": [], "nominal": [], "numeric": [], "keep": []})
    texts = [name for name, cells in table.columns.items() if cells.dtype.kind == "O"]
    cases, verdicts, _ = read_labelled(plain, arguments.update, texts)
    if not len(verdicts):
        raise bad_table(f"{arguments.update} has no case with a `{goal}`")
    columns = {name: cases.columns[column_named(name, list(cases.columns), arguments.update)] for name in table.columns}
    examples = corrected((table, labels), (Dataset(columns), verdicts), goal, arguments.class_weight)
    note(*examples.messages)
    return examples


def _current_rules(arguments: argparse.Namespace, goal: str) -> Rulebase:
    """Those in `--out`, or if there are none yet, those that the earlier table gives."""
    from ...rulebase import load

    if not os.path.isfile(arguments.out):
        return estimator(arguments).fit_examples(read_training(arguments)).rulebase_
    book = load(arguments.out)
    if [fold(name) for name, symbol in book.goals.items() if symbol.values] != [fold(goal)] or len(book.goals) > 1:
        raise bad_option(f"{arguments.out} was not learned for `{goal}`, so it cannot be updated")
    return book


def _units(book: Rulebase) -> Counter[str]:
    values = (clause.written.conclusions[0].value for clause in book.model.clauses if clause.premise is not None)
    return Counter(value.text for value in values if isinstance(value, Word))


def _command_of(book: Rulebase) -> str:
    return book.text.partition("\n# command: ")[2].partition("\n")[0]


def _changes(examples: Corrected, before: Rulebase, after: Rulebase) -> Iterator[str]:
    import numpy as np

    truth, was, now = np.array(examples.classes)[examples.labels], examples.answers(before), examples.answers(after)
    first = len(truth) - examples.new
    for name, part in (("new cases", slice(first, None)), ("earlier rows", slice(first))):
        yield f"wrong on the {name}: {(was != truth)[part].sum()} -> {(now != truth)[part].sum()} of {len(truth[part])}"
    yield f"earlier rows that a new case replaces: {examples.replaced}"
    yield f"earlier rows whose answer changed: {(was != now)[:first].sum()}"
    if _command_of(before).startswith("hedgerow") and {*_command_of(before).split()} - {*_command_of(after).split()}:
        yield f"the earlier rules had other tables or options, which are not carried over: {_command_of(before)}"
    old, new = _units(before), _units(after)
    moved = ", ".join(f"{name} {old[name]} -> {new[name]}" for name in old | new if old[name] != new[name])
    yield f"units: {old.total()} -> {new.total()}" + (f" ({moved})" if moved else "")
    for verb, one, other in (("added", after, before), ("dropped", before, after)):
        if names := [name for name in one.inputs if name not in other.inputs]:
            yield f"inputs {verb}: {', '.join(names)}"
    rows = first + np.flatnonzero(((was != truth) | (now != truth))[first:])
    for row in rows[:_MOST_LISTED]:
        answer = f"still {now[row]}" if was[row] == now[row] else f"{was[row]} -> {now[row]}"
        yield f"case {row - first + 1}: {answer}, {'right' if now[row] == truth[row] else f'should be {truth[row]}'}"
    if len(rows) > _MOST_LISTED:
        yield f"and {len(rows) - _MOST_LISTED} more cases"


def _update(arguments: argparse.Namespace) -> None:
    import numpy as np

    if not arguments.out:
        raise WrongCall("--update needs --out, the rule file to update")
    examples = _read_corrected(arguments)
    before = _current_rules(arguments, examples.goal)
    wrong = (examples.answers(before) != np.array(examples.classes)[examples.labels])[-examples.new :]
    passed = wrong.mean() > arguments.error_goal
    verdict = f"{'above' if passed else 'within'} the goal of {arguments.error_goal:.1%}"
    print(
        f"the rules misjudge {wrong.sum()} of the {examples.new} new cases ({wrong.mean():.1%}), {verdict}", flush=True
    )
    if passed:
        learn_and_save(learner := estimator(arguments), examples, arguments)
        print(printable("\n".join(_changes(examples, before, learner.rulebase_))))
    elif os.path.isfile(arguments.out):
        print(printable(f"{arguments.out} is unchanged"))
    else:
        arguments.update = None
        _learn(arguments)


def _learn(arguments: argparse.Namespace) -> None:
    learn_and_save(learner := estimator(arguments), read_training(arguments), arguments)
    tell_line(f"growth ended because {learner.ending_}")


def main(arguments: argparse.Namespace) -> int:
    (_update if arguments.update else _learn)(arguments)
    return 0
