"""From a stream of bytes to blocks of UTF-8."""

import codecs
from collections.abc import Iterator
from typing import IO

from .batches import TableError

BLOCK_BYTES = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def _encoding_of(block: bytes) -> str:
    from charset_normalizer import from_bytes

    # A full block may end inside a character. An even length that ends at a line break does not.
    sample = block if len(block) < BLOCK_BYTES else block[: (block.rfind(b"\n") + 1) & ~1] or block
    if (match := from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()) is None:
        raise TableError("it is not text in UTF-8, UTF-16 or Windows-1252, nor xlsx or Parquet; save it as UTF-8 CSV")
    return match.encoding


def utf8_blocks(stream: IO[bytes], encoding: str | None = None) -> Iterator[bytes]:
    """Unless the encoding is given, it is that of the first block that is more than ASCII."""
    decoder, offset = None, 0
    while True:
        block = stream.read(BLOCK_BYTES)
        if decoder is None and (encoding or not block.isascii() or b"\0" in block):
            encoding = encoding or _encoding_of(block)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = decoder.decode(block, final=not block).encode() if decoder else block
        except UnicodeError as error:
            place = offset + getattr(error, "start", 0) + 1
            raise TableError(f"byte {place:,} is not {encoding} text; save the file as UTF-8") from None
        if not block:
            return
        yield text if offset else text.removeprefix(codecs.BOM_UTF8)
        offset += len(block)
