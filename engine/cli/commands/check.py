"""`hedgerow check`: find mistakes, gaps and dead rules."""

import argparse
import json
import sys
from collections import Counter
from typing import Any

from ...authoring.checks.inspection import inspect
from ...errors import Diagnostic
from ...phrases import plural
from ..options import rule_files


def configure(parser: argparse.ArgumentParser) -> None:
    rule_files.configure(parser)
    parser.add_argument("--strict", action="store_true", help="exit 1 on a warning too")
    parser.add_argument("--json", action="store_true", help="print a list of the problems as JSON")


def _as_json(problem: Diagnostic) -> dict[str, Any]:
    fields = {name: getattr(problem, name) for name in ("code", "severity", "file", "line", "column")}
    return fields | {"message": problem.advised}


def main(arguments: argparse.Namespace) -> int:
    readings, faults = rule_files.read_all(arguments.rules)
    problems = dict.fromkeys(faults)
    for reading in rule_files.rulebases(readings.values()):
        problems |= dict.fromkeys(inspect(reading))
    counts = Counter(problem.severity for problem in problems)
    if arguments.json:
        print(json.dumps(list(map(_as_json, problems)), indent=2))
    else:
        sys.stdout.writelines(f"{problem}\n" for problem in problems)
        sys.stdout.flush()
        tally = (plural(counts[kind], kind) for kind in ("error", "warning", "note") if counts[kind])
        print(", ".join(tally) or "no problems found", file=sys.stderr)
    return int(bool(counts["error"] or (arguments.strict and counts["warning"])))
