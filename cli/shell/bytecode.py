"""Keeps the bytecode of the methods that attrs generates, as Python keeps that of modules.

attrs compiles them afresh for some 300 classes at every start, which was a sixth of the wait for the first prompt.
"""

import builtins
import contextlib
import marshal
import re
import sys
import zlib
from collections.abc import Iterator
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from types import CodeType
from typing import Any

import platformdirs

from gdl.atomic import replacing

_GENERATED = "<attrs generated"  # how the file name of such code begins
_SALT = re.compile(r"\n +-?\d+,(?=\n)")  # a line of `__hash__` that differs in each process; any number will do
Compiled = dict[tuple[str, str], CodeType]  # by the whole source and its file name, so that none is ever stale


@contextlib.contextmanager
def cached_attrs_methods(name: str) -> Iterator[None]:
    """For a group of imports. The cache is code, so it is in the user's own folder. A damaged one is made anew."""
    path = platformdirs.user_cache_path("gdl") / f"{name}.{sys.implementation.cache_tag}.cache"
    kept, original = _read(path), builtins.compile
    used: Compiled = {}

    def compile_once(source: Any, filename: Any, *rest: Any, **options: Any) -> Any:
        if not (isinstance(filename, str) and filename.startswith(_GENERATED)):
            return original(source, filename, *rest, **options)
        key = _SALT.sub("", source), filename
        used[key] = kept.get(key) or original(source, filename, *rest, **options)
        return used[key]

    builtins.compile = compile_once
    try:
        yield
    finally:
        builtins.compile = original
    if not used.keys() <= kept.keys():
        _write(path, used)


def _seal(body: bytes) -> bytes:
    return MAGIC_NUMBER + zlib.crc32(body).to_bytes(4)


def _read(path: Path) -> Compiled:
    try:
        content = path.read_bytes()
    except OSError:
        return {}
    body = content[len(_seal(b"")) :]
    kept: Compiled = marshal.loads(body) if content.startswith(_seal(body)) else {}
    return kept


def _write(path: Path, compiled: Compiled) -> None:
    body = marshal.dumps(compiled)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, private=True) as file:
            file.buffer.write(_seal(body) + body)
