from __future__ import annotations

import importlib.util
from typing import Annotated

import typer

from gdl.diagnostics import GdlError


def lsp(
    stdio: Annotated[
        bool, typer.Option("--stdio", hidden=True, help="Many editors add this. It is the only way.")
    ] = True,
) -> None:
    """Be an editor's language server, on standard input and output. The editor starts it.

    Example: gdl lsp
    """
    if not importlib.util.find_spec("pygls"):
        raise GdlError('The language server needs pygls. In gdl\'s folder, run: pip install ".[lsp]"')
    from ..editor.server import serve

    raise typer.Exit(serve())
