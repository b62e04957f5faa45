"""The `hedgerow` command. Each subcommand is a module with `configure(parser)` and `main(arguments)`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import HedgerowError, RuleError, printable, suggestion
from ..language.syntax.files import shipped_names
from ..version import VERSION
from .process import discard_output, own_the_process

# Only the module of the command that is called is imported, so that none pays for another's libraries.
COMMANDS = {
    "consult": "answer questions, and see each step that follows",
    "run": "work out one case, or every row of a table",
    "serve": "put consultations in a browser, with a JSON API",
    "explain": "show a saved trace, in the terminal or as a report",
    "replay": "recompute a saved trace, and name the first step that differs",
    "check": "find mistakes, gaps and dead rules",
    "fmt": "lay rule files out in the one canonical style",
    "test": "run a rulebase's tests",
    "diff": "show what changed between two rulebases",
    "import": "turn a FIS, FCL or FLL file into a rule file",
    "lsp": "serve an editor",
    "learn": "learn a rulebase from a table",
    "tune": "fit the numbers in a rulebase to a table",
    "evaluate": "score a rulebase or a learner on a labelled table",
    "cluster": "cluster a table, and export the clusters as rules",
}


class WrongCall(HedgerowError):
    """The arguments of a command do not go together. The exit status is 2."""


def _top_parser() -> argparse.ArgumentParser:
    commands = "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="hedgerow",
        usage="hedgerow COMMAND [--help] ...",
        description=f"An expert-system engine that explains each step.\n\ncommands:\n{commands}",
        epilog=f"shipped rulebases:\n  {', '.join(shipped_names())}\n\nstart with:\n  hedgerow consult tibial",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"hedgerow {VERSION}")
    return parser


def _dispatch(words: Sequence[str]) -> int:
    if not words or words[0] not in COMMANDS:
        parser = _top_parser()
        if not words:
            parser.print_help(sys.stderr)
            return 2
        parser.parse_known_args(words[:1])
        parser.error(printable(f"there is no command `{words[0]}`; {suggestion(words[0], COMMANDS) or 'see --help'}"))
    command = import_module(f".commands.{words[0]}", __package__)
    parser = argparse.ArgumentParser(prog=f"hedgerow {words[0]}", description=COMMANDS[words[0]])
    command.configure(parser)
    try:
        status: int = command.main(parser.parse_args(words[1:]))
    except WrongCall as error:
        parser.error(printable(str(error)))
    return status


def main(words: Sequence[str] | None = None) -> int:
    """Exit status: 0 fine, 1 the rules, data or tests have faults, 2 a wrong call."""
    if words is None:
        own_the_process()
    try:
        try:
            return _dispatch(sys.argv[1:] if words is None else words)
        finally:
            sys.stdout.flush()
    except HedgerowError as error:
        print(printable(str(error) if isinstance(error, RuleError) else f"error: {error}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        discard_output()
        return 141
