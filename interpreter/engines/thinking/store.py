"""Keeps each game's tuning, in memory and in the user's cache, since it takes seconds and always comes out the same."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import threading
from pathlib import Path
from typing import Any

import attrs
import platformdirs

from gdl.atomic import replacing

from .tuning import tune
from .workshop import Manner, Tuning, Workshop

_MOST_FILES = 500  # the oldest go first
_LOCK = threading.Lock()


def tuning_for(shop: Workshop) -> Tuning:
    with _LOCK:
        return _tuning(shop)


@functools.lru_cache(maxsize=8)
def _tuning(shop: Workshop) -> Tuning:
    path = platformdirs.user_cache_path("gdl") / "bots" / f"{_key(shop)}.json"
    with contextlib.suppress(OSError, ValueError):  # a damaged file is made anew
        digest, _, text = path.read_text("ascii").partition("\n")
        if digest == _digest(text):
            return _decoded(json.loads(text))
    tuning = tune(shop)
    with contextlib.suppress(OSError):
        _keep(path, json.dumps(attrs.asdict(tuning)))
    return tuning


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _key(shop: Workshop) -> str:
    game = shop.game
    texts = [source.text for source in game.files.copies.sources.values()]
    return _digest(
        json.dumps([_release(), shop.backend.is_native, texts, game.settings, game.players, game.program.start])
    )


@functools.cache
def _release() -> str:
    """Any change to the interpreter may change what self-play finds."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[2].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _decoded(fields: dict[str, Any]) -> Tuning:
    def frozen(value: Any) -> Any:
        if isinstance(value, dict):
            return Manner(**value)
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return Tuning(**{name: frozen(value) for name, value in fields.items()})


def _keep(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(f"{_digest(text)}\n{text}")
    for old in sorted(path.parent.glob("*.json"), key=lambda each: each.stat().st_mtime)[:-_MOST_FILES]:
        old.unlink()
