"""`hedgerow cluster`: cluster a table, report on the clusters, and export them as rules."""

from __future__ import annotations

import argparse
import json
import math
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from ...errors import InputError, bad_option, bad_table, printable
from ...saving import replacing, save_text
from ..main import WrongCall
from ..options.table_options import add_dialect_options, dialect, name_list, note, tell_line
from ..options.training import add_columns_option, option_words, whole_number
from ..terminal.cluster_report import report_of, show

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ...learn.clustering.grouping import Grouping
    from ...learn.clustering.population import Labels
    from ...learn.clustering.rules import Observed
    from ...learn.features import Feature

    Columns = Mapping[str, NDArray[Any]]

_PICTURES = ("png", "svg", "pdf")
_MOST_GROUPS = 200


def _cuts(text: str) -> list[float]:
    try:
        cuts = [float(part) for part in text.split(",")]
    except ValueError:
        cuts = [math.nan]
    if not all(map(math.isfinite, cuts)) or any(low >= high for low, high in pairwise(cuts)):
        raise argparse.ArgumentTypeError("write rising numbers with commas between them, such as 20,65")
    return cuts


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a table with a row for each subject")
    purpose = "what to cluster by (default: every number)"
    parser.add_argument("--columns", type=name_list, action="extend", default=[], metavar="A,B", help=purpose)
    add("-k", "--clusters", type=whole_number(1), default=3, metavar="N", help="how many clusters (default 3)")
    add("--method", choices=("kmeans", "ga", "pso-km", "cmeans"), default="kmeans", help="(default kmeans)")
    add("--raw", action="store_true", help="do not standardise the columns")
    add("--seed", type=whole_number(0), default=0, metavar="N", help="the same seed gives the same result (default 0)")
    add_dialect_options(parser)
    add = (group := parser.add_argument_group("the rule file")).add_argument
    add("--out", metavar="FILE", help="export the clusters as rules")
    add("--form", choices=("crisp", "fuzzy", "centres"), default="crisp", help="thresholds, terms or nearest centre")
    add("--fuzzy", dest="form", action="store_const", const="fuzzy", help="the same as --form fuzzy")
    add("--max-rules", type=whole_number(1), metavar="N", help="at most this many rules of thresholds (default 4k)")
    add_columns_option(group, "--outcome", "columns to count in each cluster")
    add("--cuts", type=_cuts, default=[], metavar="20,65", help="where to cut outcomes that are measurements")
    add_columns_option(group, "--keep", "columns that hold nothing private")
    add = parser.add_argument_group("the report").add_argument
    add("--reference", metavar="COLUMN", help="compare with the grouping in this column")
    add("--reference-rules", metavar="RULES", help="compare with the first choice goal of a rulebase, such as tibial")
    add("--labels", metavar="FILE", help="write each row's cluster, as CSV")
    add("--plot", nargs="?", const="clusters.png", metavar="FILE", help="draw the clusters and the convergence")
    add("--json", action="store_true", help="print the report as JSON")


def _check_call(arguments: argparse.Namespace) -> None:
    if arguments.cuts and not arguments.outcome:
        raise WrongCall("--cuts needs --outcome, the column to cut")
    if arguments.reference and arguments.reference_rules:
        raise WrongCall("give --reference or --reference-rules, not both")
    if arguments.plot and _suffix(arguments.plot) not in _PICTURES:
        raise WrongCall(f"the name after --plot must end in .{', .'.join(_PICTURES)}")
    if arguments.max_rules and arguments.max_rules < arguments.clusters:
        raise WrongCall(f"{arguments.clusters} clusters need --max-rules of {arguments.clusters} or more")
    outputs = [os.path.realpath(path) for path in (arguments.out, arguments.labels, arguments.plot) if path]
    if len(set(outputs)) < len(outputs):
        raise WrongCall("--out, --labels and --plot need a file each")


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def _numbers(table: Columns, name: str, path: str) -> Feature:
    from ...learn.kinds import read_measurements

    try:
        return read_measurements(name, table[name])
    except InputError as error:
        raise InputError(f"{path}, {error.message}", error.advice, code=error.code, input=name) from None


def _chosen(table: Columns, arguments: argparse.Namespace, others: Sequence[str], keep: Sequence[str]) -> list[str]:
    """The columns to cluster by."""
    from ...learn.identifiers import is_identifier, tells_rows_apart
    from ...learn.kinds import read_feature
    from ...tables.reading import find_column

    if arguments.columns:
        names = [find_column(table, name) for name in arguments.columns]
        if twice := [name for index, name in enumerate(names) if name in names[:index]]:
            raise WrongCall(f"--columns names `{twice[0]}` twice")
        return names
    features = [read_feature(name, cells).feature for name, cells in table.items() if name not in others]
    numbers = [feature for feature in features if feature.type.is_quantity and len(feature.known)]
    names = [f.name for f in numbers if f.name in keep or not (is_identifier(f) or tells_rows_apart(f))]
    if not names:
        raise bad_table(f"{arguments.data} has no column of measurements", "name some with --columns")
    if unused := [name for name in table if name not in (*names, *others)]:
        note(f"left out, as text or identifiers: {', '.join(unused)}")
    return names


def _outcomes(
    table: Columns, names: Sequence[str], columns: Sequence[str], arguments: argparse.Namespace, keep: Sequence[str]
) -> list[Observed]:
    from ...learn.clustering.rules import Observed
    from ...learn.kinds import read_feature

    outcomes, readings = [], {name: read_feature(name, table[name]) for name in names}
    measured = [name for name in names if readings[name].feature.type.is_quantity] or names
    for name in names:
        if name in columns:
            raise WrongCall(f"`{name}` cannot be both an outcome and a column to cluster by")
        cuts = arguments.cuts if name in measured else []
        feature = _numbers(table, name, arguments.data) if cuts else readings[name].feature
        if readings[name].unusable:
            raise bad_table(f"`{name}` {readings[name].unusable}")
        note(*readings[name].notes)
        outcomes.append(Observed(feature, cuts, name in keep))
        outcomes[-1].coded()  # a fault is reported before the clustering, which may take long
    return outcomes


def _reference(table: Columns, column: str | None, rules: str | None) -> tuple[Sequence[str], Labels] | None:
    """The reference groups' names, and each row's."""
    import numpy as np
    import pyarrow as pa

    from ...inference.columns.matching import NOTHING_FIXED, column_notes, match_columns, unconfirmed_defaults
    from ...inference.columns.unread import refuse_unread
    from ...learn.clustering.rules import assigned
    from ...learn.features import categories_of
    from ...learn.kinds import read_feature
    from ...rulebase import load
    from ...tables.names import input_columns

    if rules:
        book, names = load(rules), list(table)
        if (goal := next((goal for goal in book.goals.values() if goal.values), None)) is None:
            raise bad_option(f"{rules} has no goal that is a choice, so it gives no grouping")
        found, subjects = match_columns(book.engine, names)
        defaulted = unconfirmed_defaults(book.engine, found, subjects, NOTHING_FIXED)
        for name in (name for name in names if defaulted and name not in found.values()):
            refuse_unread(book.model, defaulted, name, pa.array(table[name], from_pandas=True))
        note(*column_notes(book.engine, found, subjects))
        inputs = {key: table[names[position]] for key, position in input_columns(book.model, names, {}).items()}
        return goal.values, assigned(book, inputs, goal.name)
    if column is None:
        return None
    if len({*table[column][: 100 * _MOST_GROUPS].astype(str)}) > _MOST_GROUPS:
        raise bad_table(f"`{column}` has more than {_MOST_GROUPS} different values, so it holds no grouping")
    feature, _, notes, _ = read_feature(column, table[column], nominal=True)
    note(*notes)
    return categories_of(feature.type), np.nan_to_num(feature.cells.round(), nan=-1).astype(np.intp)


def _command(arguments: argparse.Namespace, grouping: Grouping, outcomes: list[str]) -> str:
    """The call with no folders, so that the same table and options give the same file anywhere."""
    given = vars(arguments) | {"columns": list(grouping.columns), "k": arguments.clusters, "outcome": outcomes}
    always = option_words({name: given[name] for name in ("columns", "k", "method", "form", "seed", "raw")})
    others = "max_rules", "outcome", "cuts", "keep", "decimal", "encoding", "sheet", "names"
    options = option_words({name: given[name] for name in others}, joined=True)
    return shlex.join(["hedgerow", "cluster", os.path.basename(arguments.data), *always, *options])


def main(arguments: argparse.Namespace) -> int:
    _check_call(arguments)
    import numpy as np

    from ...inference.columns.headers import loose
    from ...learn.clustering.estimators import METHODS
    from ...learn.clustering.rules import Description
    from ...learn.features import TOO_FINE, too_fine
    from ...learn.identifiers import people_of, refuse_identifier
    from ...learn.kinds import readable
    from ...tables.reading import find_column, read_table

    wanted = [*arguments.columns, *arguments.outcome, *filter(None, [arguments.reference])]
    groups = {loose(arguments.reference or "")}
    table, declared = read_table(arguments.data, wanted, dialect(arguments), lambda name: loose(name) in groups)
    keep = [find_column(table, name) for name in arguments.keep]
    counted = list(dict.fromkeys(find_column(table, name) for name in arguments.outcome))
    grouped_by = find_column(table, arguments.reference) if arguments.reference else None
    columns = _chosen(table, arguments, [*counted, grouped_by or "", *declared], keep)
    features = [_numbers(table, name, arguments.data) for name in columns]
    values = np.column_stack([feature.cells for feature in features])
    outcomes = _outcomes(table, counted, columns, arguments, keep)
    for feature in (*features, *(outcome.feature for outcome in outcomes)) if arguments.out else ():
        refuse_identifier(feature, keep)
    reference = _reference(table, grouped_by, arguments.reference_rules)

    estimator = METHODS[arguments.method](arguments.clusters, standardize=not arguments.raw)
    grouping = estimator.grouping(values, columns, arguments.seed)
    if arguments.out:
        grouping = replace(grouping, people=people_of(list(readable(table)), len(values)))
    for name, cells in zip(columns, values.T, strict=True):
        if (arguments.out or outcomes) and too_fine(cells[grouping.complete]):
            raise bad_table(f"`{name}` {TOO_FINE}")
    described = None
    if arguments.out or outcomes:
        units = {feature.name: feature.type.unit or "" for feature in features}
        described = Description(grouping, arguments.form, arguments.max_rules, outcomes, units)
    report = report_of(grouping, arguments.method, not arguments.raw, described, reference)

    inputs = list(filter(None, (arguments.data, arguments.reference_rules)))
    if described and arguments.out:
        notes = [f"command: {_command(arguments, grouping, counted)}"]
        save_text(arguments.out, described.text(estimator.method, notes), inputs)
        for text in described.withheld:
            note(f"in {arguments.out}, {text}")
    if arguments.labels:
        names = [*grouping.names, ""]
        rows = (f"{row},{names[label]}\n" for row, label in enumerate(grouping.labels.tolist(), 1))
        save_text(arguments.labels, "row,cluster\n" + "".join(rows), inputs)
    if arguments.plot:
        from ...learn.clustering.plot import draw

        with replacing(arguments.plot, inputs) as stream:
            draw(grouping, estimator.method, estimator.stage, stream, _suffix(arguments.plot))
    print(json.dumps(report, indent=2) if arguments.json else printable(show(report, estimator.method)))
    for path in filter(None, (arguments.out, arguments.labels, arguments.plot)):
        tell_line(f"wrote {path}")
    return 0
