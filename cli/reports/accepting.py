"""`gdl test --accept`: writes into a variant that it overturns some inherited tests on purpose."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from gdl import atomic
from gdl.diagnostics import UsageError, listed
from gdl.interpreter.runtime.compiled import Files
from gdl.loading.decoding import encoding_of
from gdl.loading.files import bundled
from gdl.model import Model


def removal_line(tests: Sequence[str]) -> str:
    return f"remove {', '.join(tests)}"


def file_to_edit(files: Files, model: Model, tests: Sequence[str]) -> Path | None:
    """Return the user's own variant that can remove these tests. It must build on every file that wrote one of them."""
    rules = model.rules
    entries = [rules.entries[name] for name in tests]
    authors = {line.span.source for entry in entries for line in (entry.declaration, *entry.history)}
    for name in reversed(files.roots):
        source, path = files.copies.sources[name], Path(name)
        is_own = path.is_file() and path.resolve() not in bundled().values()
        if is_own and authors <= rules.ancestors[source] and rules.is_variant(source):
            return path
    return None


def accept(files: Files, model: Model, tests: Sequence[str]) -> Path:
    """Add the `remove` line to the end of the variant, and return its path."""
    path = file_to_edit(files, model, tests)
    if not path:
        raise UsageError(
            f"None of these files can remove {listed(f'`{name}`' for name in tests)}. Write a variant of your own that "
            f"builds on the files that have those tests, and put `{removal_line(tests)}` in it."
        )
    try:
        contents, mode = path.read_bytes(), path.stat().st_mode
        path.open("ab").close()  # refuses a file that is read-only
        with atomic.replacing(path) as file:
            file.buffer.write(_with_line(contents, f"{removal_line(tests)}  # overturned on purpose"))
        path.chmod(mode)
    except OSError as cause:
        raise UsageError(f"{path} cannot be written: {atomic.reason(cause)}. It is left as it was.") from None
    return path


def _with_line(contents: bytes, line: str) -> bytes:
    """Return a file with a blank line and a new line at its end, in its own encoding and with its own line ends."""
    encoding = encoding_of(contents).replace("ascii", "utf-8")
    text = contents.decode(encoding).removesuffix("\x1a")
    end = next((each for each in ("\r\n", "\n", "\r") if each in text), "\n")
    return f"{text}{'' if text.endswith(end) else end}{end}{line}{end}".encode(encoding)
