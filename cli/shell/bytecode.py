"""Keeps the bytecode of the methods that attrs generates, as Python keeps that of modules.

attrs compiles them afresh for some 300 classes at every start, which was a sixth of the wait for the first prompt.
"""

import builtins
import contextlib
import marshal
import re
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from gdl import caching

_GENERATED = "<attrs generated"  # how the file name of such code begins
_SALT = re.compile(r"\n +-?\d+,(?=\n)")  # a line of `__hash__` that differs in each process; any number will do
Compiled = dict[tuple[str, str], CodeType]  # by the whole source and its file name, so that none is ever stale


@contextlib.contextmanager
def cached_attrs_methods(name: str) -> Iterator[None]:
    """For a group of imports."""
    path, original = caching.path_for("bytecode", f"{name} {sys.version}"), builtins.compile
    body = caching.read(path)
    kept: Compiled = marshal.loads(body) if body else {}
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
        caching.write(path, marshal.dumps(used))
