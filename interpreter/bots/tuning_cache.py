"""Caches each game's tuning in memory and on disk, since tuning takes seconds and always gives the same result."""

from __future__ import annotations

import functools
import json
import threading
from pathlib import Path
from typing import Any

import attrs

from gdl import caching

from .factory import KernelFactory, Rollout, Tuning
from .tuning import tune

_LOCK = threading.Lock()


def tuning_for(factory: KernelFactory) -> Tuning:
    with _LOCK:
        return _tuning(factory)


@functools.lru_cache(maxsize=8)
def _tuning(factory: KernelFactory) -> Tuning:
    path = caching.path_for("bots", _key(factory))
    if kept := caching.read(path):
        return _decoded(json.loads(kept))
    tuning = tune(factory)
    caching.write(path, json.dumps(attrs.asdict(tuning)).encode())
    return tuning


def _key(factory: KernelFactory) -> str:
    game = factory.game
    texts = list(game.files.copies.texts.values())
    return json.dumps([_release(), factory.backend.is_native, texts, game.settings, game.players, game.program.start])


@functools.cache
def _release() -> str:
    """Return a digest of the interpreter's source, since any change to it may change what self-play finds."""
    return caching.code_version(Path(__file__).parents[1].rglob("*.py"))


def _decoded(fields: dict[str, Any]) -> Tuning:
    def frozen(value: Any) -> Any:
        if isinstance(value, dict):
            return Rollout(**value)
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return Tuning(**{name: frozen(value) for name, value in fields.items()})
