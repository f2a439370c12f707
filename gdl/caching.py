"""Keeps what is slow to make in the user's cache folder, which may be deleted or damaged at any time."""

import contextlib
import hashlib
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from . import atomic

_KEPT = 2000  # files in a folder; those that were used least lately go first
_DIGEST_BYTES = 32


def path_for(folder: str, key: str) -> Path:
    """Returns the path of a cache file. The key must include everything that the contents depend on."""
    digest = hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()
    return platformdirs.user_cache_path("gdl") / folder / digest


def read(path: Path) -> bytes | None:
    """Returns a cache file's contents, or None if it is missing or damaged."""
    try:
        contents = path.read_bytes()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        path.touch()
    digest, body = contents[:_DIGEST_BYTES], contents[_DIGEST_BYTES:]
    return body if digest == _digest(path, body) else None


def write(path: Path, body: bytes) -> None:
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        atomic.write_bytes(path, _digest(path, body) + body)
        if len(kept := list(path.parent.iterdir())) > _KEPT:
            for old in sorted(kept, key=lambda each: each.stat().st_mtime)[:-_KEPT]:
                old.unlink()


def _digest(path: Path, body: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + body).digest()


def code_version(paths: Iterable[Path]) -> str:
    """Returns a digest of some source files, for a cache key that must change when they do."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()
