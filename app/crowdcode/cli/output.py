"""Where commands put what they make."""

import sys
from collections.abc import Iterable
from pathlib import Path
from secrets import token_hex

from crowdcode.core.errors import InvalidInput


def write_output(path: Path | None, chunks: Iterable[bytes]) -> None:
    """To standard output, or to a file that appears whole or not at all."""
    if path is None or str(path) == "-":
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
        return
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            _write(path, chunks)
            return
        target = path.resolve()
        partial = target.with_name(f".{token_hex(8)}.partial")
        try:
            _write(partial, chunks)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInput(str(path), f"cannot write it: {error.strerror}") from None


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    with path.open("wb") as stream:
        stream.writelines(chunks)
