"""From a stream of bytes to blocks of UTF-8."""

import codecs
import json
from collections.abc import Callable, Iterator
from typing import IO

from ...errors import bad_table
from ..batches import MAX_ROW_BYTES

BLOCK_BYTES = 1 << 20
_WINDOWS = "windows-1252"


def _encoding_of(block: bytes) -> str:
    """Statistical detectors take short UTF-8 for Windows-1252, so this goes by what is valid."""
    if (encoding := json.detect_encoding(block)) != "utf-8":  # by a byte-order mark, or the zeros of UTF-16
        return encoding
    text, _ = codecs.utf_8_decode(block, "replace", len(block) < BLOCK_BYTES)
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return _WINDOWS if 2 * (text.count("\ufffd") - block.count("\ufffd".encode())) > beyond_ascii else encoding


def utf8_blocks(stream: IO[bytes], encoding: str | None, tell: Callable[[str], object]) -> Iterator[bytes]:
    """Unless the encoding is given, it is that of the first block that is more than ASCII. A guess is told."""
    decoder, offset = None, 0
    while True:
        block = stream.read(BLOCK_BYTES)
        if decoder is None and (encoding or not block.isascii() or b"\0" in block[:2]):
            guessed, encoding = not encoding, encoding or _encoding_of(block)
            if guessed and encoding == _WINDOWS:
                tell("the table is not UTF-8, so it was read as Windows-1252; --encoding names another")
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = decoder.decode(block, final=not block).encode() if decoder else block
        except UnicodeError as error:
            place = offset + getattr(error, "start", 0) + 1
            raise bad_table(f"byte {place:,} is not {encoding} text", "save the table as UTF-8 CSV or xlsx") from None
        if not block:
            return
        if not offset and text.count(0, 0, 1024) > 2:
            raise bad_table("it is not text, xlsx or Parquet", "save the table as UTF-8 CSV or xlsx")
        yield text if offset else text.removeprefix(codecs.BOM_UTF8)
        offset += len(block)


def text_lines(blocks: Iterator[bytes]) -> Iterator[str]:
    """The lines of blocks of UTF-8. A CRLF gives a blank line too."""
    rest = b""
    for block in blocks:
        whole, _, rest = (rest + block).replace(b"\r", b"\n").rpartition(b"\n")
        if len(rest) > MAX_ROW_BYTES:
            raise bad_table(f"a line is longer than the limit for a row, {MAX_ROW_BYTES >> 20} MB")
        yield from whole.decode().split("\n")
    yield rest.decode()
