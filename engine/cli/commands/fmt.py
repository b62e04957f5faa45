"""`hedgerow fmt`: lay rule files out in the one canonical style."""

import argparse
import difflib
import os
import sys

from ...authoring.formatting.layout import lay_out
from ...errors import HedgerowError, printable
from ...saving import rewrite_text
from ..options import rule_files


def configure(parser: argparse.ArgumentParser) -> None:
    rule_files.configure(parser)
    parser.add_argument("--check", action="store_true", help="change nothing; exit 1 if a file would change")
    parser.add_argument("--diff", action="store_true", help="as --check, and show the changes")


def main(arguments: argparse.Namespace) -> int:
    readings, faults = rule_files.read_all(arguments.rules)
    sound: set[str] = set()
    for whole in rule_files.rulebases(readings.values()):
        faults += whole.errors
        if not whole.errors:
            sound.update(os.path.realpath(file.source.file) for file in whole.files)
    for fault in dict.fromkeys(faults):
        print(fault, file=sys.stderr)
    status = int(bool(faults))
    for name, reading in readings.items():
        file = reading.files[-1]
        if os.path.realpath(file.source.file) not in sound and reading.errors:
            print(printable(f"{name} is left as it is, because of the errors"), file=sys.stderr)
            continue
        old, new = file.source.text, lay_out(file)
        if arguments.check or arguments.diff:
            status |= old != new
            if arguments.diff:
                for line in difflib.unified_diff(old.split("\n"), new.split("\n"), name, name, lineterm=""):
                    print(printable(line))
            elif old != new:
                print(printable(f"{name} is not formatted"))
        elif name == rule_files.STANDARD_INPUT:
            sys.stdout.buffer.write(new.encode())
        elif old != new:
            if not os.path.isfile(name):
                raise HedgerowError(f"{name} is not a file, so it cannot be rewritten; try `hedgerow fmt - < FILE`")
            rewrite_text(name, new)
            print(printable(f"formatted {name}"), file=sys.stderr)
    return status
