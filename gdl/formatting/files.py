"""Formats a file's bytes, in the encoding and with the line endings that it has."""

from __future__ import annotations

import codecs
import errno
import os
import re
import stat
from collections import Counter
from pathlib import Path

from .. import limits
from ..atomic import replacing
from ..diagnostics import error
from ..loading.decoding import decode, encoding_of
from .layout import formatted


def formatted_bytes(name: str, data: bytes) -> bytes:
    """Returns a file's formatted bytes, or `data` itself if nothing changes.

    Raises RulesError if it cannot be formatted.
    """
    try:
        if len(data) > limits.RULE_FILE_BYTES:
            raise ValueError(f"it is larger than the limit of {limits.RULE_FILE_BYTES:,} bytes")
        source = decode(name, data)
    except ValueError as cause:
        raise error(f"cannot read {name}: {cause}", None) from None
    text = formatted(source)
    if text == source.text:
        return data
    try:
        result = _encoded_like(data, text)
        is_faithful = decode(name, result).text == text
    except ValueError:
        is_faithful = False
    if not is_faithful:
        raise error(f"{name} would not read the same in the encoding that it has", None, "Save it as UTF-8.")
    if len(result) > limits.RULE_FILE_BYTES:
        raise error(f"{name} would grow past the limit of {limits.RULE_FILE_BYTES:,} bytes", None)
    return result


def _encoded_like(data: bytes, text: str) -> bytes:
    encoding = encoding_of(data)
    endings = Counter(re.findall(r"\r*\n|\r", data.decode(encoding)))
    text = text.replace("\n", max(endings, key=endings.__getitem__, default="\n"))
    if encoding in ("utf-16", "utf-32"):  # Python would write these in this machine's byte order
        order = "le" if data.startswith(codecs.BOM_UTF16_LE) else "be"
        return f"\ufeff{text}".encode(f"{encoding}-{order}")
    return text.encode(encoding)


def rewrite(path: Path, data: bytes) -> None:
    """Replaces a file's contents all at once or not at all, keeping its permissions. Raises OSError."""
    mode = stat.S_IMODE(path.stat().st_mode)
    if not (mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only")
    with replacing(path, private=True) as file:
        if hasattr(os, "fchmod"):
            os.fchmod(file.fileno(), mode)
        file.buffer.write(data)
