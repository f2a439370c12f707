"""Caches each game's tuning in memory and on disk, since tuning takes seconds and always gives the same result."""

from __future__ import annotations

import contextlib
import functools
import json
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import attrs

from gdl import caching

from .factory import KernelFactory, Rollout, Tuning

_LOCK = threading.Lock()
_suppliers: list[Callable[[KernelFactory], Tuning]] = []


def tuning_for(factory: KernelFactory) -> Tuning:
    with _LOCK:
        return _suppliers[-1](factory) if _suppliers else _tuning(factory)


@contextlib.contextmanager
def supplied_by(supplier: Callable[[KernelFactory], Tuning]) -> Iterator[None]:
    """Within this block there is no self-play, and the supplier gives every game's tuning."""
    _suppliers.append(supplier)
    try:
        yield
    finally:
        _suppliers.pop()


@functools.lru_cache(maxsize=8)
def _tuning(factory: KernelFactory) -> Tuning:
    path = caching.path_for("bots", _key(factory))
    if kept := caching.read(path):
        return decoded(json.loads(kept))
    from .tuning import tune  # loads NumPy

    tuning = tune(factory)
    caching.write(path, json.dumps(encoded(tuning)).encode())
    return tuning


def _key(factory: KernelFactory) -> str:
    game = factory.game
    texts = list(game.files.copies.texts.values())
    return json.dumps([_release(), factory.backend.is_native, texts, game.settings, game.players, game.program.start])


@functools.cache
def _release() -> str:
    """Return a digest of the interpreter's source, since any change to it may change what self-play finds."""
    return caching.code_version(Path(__file__).parents[1].rglob("*.py"))


def encoded(tuning: Tuning) -> dict[str, Any]:
    """Return the tuning in a form that JSON can hold."""
    return attrs.asdict(tuning)


def decoded(fields: dict[str, Any]) -> Tuning:
    def frozen(value: Any) -> Any:
        if isinstance(value, dict):
            return Rollout(**value)
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return Tuning(**{name: frozen(value) for name, value in fields.items()})
