"""`hedgerow import`: turn a FIS, FCL or FLL file into a rule file."""

import argparse
import sys

from ...authoring.importing.files import convert
from ...authoring.importing.tools import TOOLS
from ...errors import printable
from ...phrases import plural
from ...saving import save_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .fis, .fcl or .fll file")
    parser.add_argument("--out", metavar="RULES", help="write the rule file here, and not to the screen")
    parser.add_argument(
        "--tool", type=str.lower, choices=TOOLS, help="whose meaning to follow; the file usually shows it"
    )
    parser.add_argument("--encoding", metavar="NAME", help="such as cp1252, for a file that is not UTF-8 or UTF-16")


def main(arguments: argparse.Namespace) -> int:
    book, notes = convert(arguments.file, arguments.tool, arguments.encoding)
    if arguments.out is None:
        sys.stdout.buffer.write(book.text.encode())
        return 0
    save_text(arguments.out, book.text, never_over=[arguments.file])
    counts = plural(len(book.inputs), "input"), plural(len(book.goals), "goal"), plural(len(book.model.clauses), "rule")
    lines = [f"wrote {arguments.out}: {', '.join(counts)}", *(f"- {note}" for note in notes)]
    print(printable("\n".join(lines)), file=sys.stderr)
    return 0
