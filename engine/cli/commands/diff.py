"""`hedgerow diff`: show what changed between two rulebases."""

import argparse
import sys
from collections.abc import Iterator
from difflib import SequenceMatcher

from ...authoring.diff.edits import Edit, Edits
from ...dialogue.assignments import as_case
from ...errors import printable
from ...explain.lines import one_line
from ...phrases import listed
from ...rulebase import Rulebase, load
from ..main import WrongCall
from ..options import given, table_options


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a rule file, or the name of a shipped rulebase")
    add("new", metavar="NEW", help="another")
    add("--exit-code", action="store_true", help="exit 1 if they differ")
    add("--limit", metavar="N", type=int, help="list only the first N changed rows of --table, and count the rest")
    given.add_set_option(table_options.configure(parser, "also list the rows of this table whose conclusions changed"))


def _marked(edit: Edit) -> Iterator[str]:
    old, new = (text.split("\n") if text else [] for text in (edit.old, edit.new))
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield from (f"{' ' if tag == 'equal' else '-'} {line}" for line in old[old_start:old_end])
        yield from (f"+ {line}" for line in new[new_start:new_end] if tag != "equal")


def _show_rows(old: Rulebase, new: Rulebase, edits: Edits, arguments: argparse.Namespace) -> bool:
    """Whether every row could be compared."""
    from ...authoring.diff.effects import Effects
    from ...inference.columns.headers import sought_names

    with table_options.opened(arguments, [*sought_names(old.model), *sought_names(new.model)]) as (table, mapping):
        effects = Effects(old, new, edits, mapping, given=as_case(arguments.set))
        print()
        for row, changes in effects.changed_rows(table, arguments.limit):
            for goal, before, after, causes in changes:
                print(one_line(f"row {row:,}: {goal}: {before} → {after}"))
                sys.stdout.writelines(f"  {one_line(cause)}\n" for cause in causes)
    print(f"{effects.changed:,} of {effects.rows:,} cases changed", flush=True)
    table_options.note(*effects.notes())
    if effects.unfit:
        rows = f"{'rows' if len(effects.unfit) > 1 else 'row'} {listed(effects.unfit)}"
        print(f"error: neither rulebase can read {rows}; `hedgerow run --table` says why", file=sys.stderr)
    return not effects.unfit


def main(arguments: argparse.Namespace) -> int:
    table_options.refuse_strays(arguments, "--limit", "--set")
    if arguments.limit is not None and arguments.limit < 0:
        raise WrongCall("--limit is 0 or more")
    old, new = load(arguments.old), load(arguments.new)
    edits = Edits(old.model, new.model)
    for edit in edits.by_key.values():
        print(one_line(f"{edit.verb} {edit.label}"))
        sys.stdout.writelines(f"  {printable(line)}\n" for line in _marked(edit))
    if not edits.by_key:
        print("no differences")
    compared = arguments.table is None or _show_rows(old, new, edits, arguments)
    return int(not compared or (arguments.exit_code and bool(edits.by_key)))
