"""`hedgerow lsp`: serve an editor, over standard input and output."""

import argparse
import sys
from importlib.util import find_spec

from ...errors import HedgerowError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="has no effect; some editors always pass it")


def main(arguments: argparse.Namespace) -> int:
    if find_spec("pygls") is None:
        raise HedgerowError('the language server needs pygls: pip install "pygls>=2"')
    from ...authoring.editor.server import create

    server = create()
    with open(sys.stdout.fileno(), "wb", closefd=False) as replies:  # pygls closes the stream that it is given
        server.start_io(stdout=replies)
    return int(not server.was_shut_down)  # as the protocol asks
