"""The `gdl` command."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import metadata
from typing import Annotated, NoReturn

import typer

from gdl.atomic import reason
from gdl.diagnostics import GdlError, UsageError
from gdl.source import printable

from .commands import (
    check,
    explain,
    formatting,
    listing,
    lsp,
    new,
    play,
    playtest,
    printing,
    profile,
    replay,
    serve,
    share,
    simulate,
    solve,
    test,
    tune,
)
from .shell.status import ExitStatus
from .shell.streams import OutputLost, standard_streams

COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Playing": {
        "play": play.play,
        "serve": serve.serve,
        "share": share.share,
        "print": printing.print_kit,
        "replay": replay.replay,
    },
    "Writing": {
        "list": listing.list_games,
        "new": new.new,
        "check": check.check,
        "explain": explain.explain,
        "format": formatting.format_files,
        "lsp": lsp.lsp,
    },
    "Testing": {
        "test": test.test,
        "simulate": simulate.simulate,
        "compare": simulate.compare,
        "playtest": playtest.playtest,
        "tune": tune.tune,
        "solve": solve.solve,
        "profile": profile.profile,
    },
}


def application() -> typer.Typer:
    app = typer.Typer(
        help="Play, vary and test tabletop games from their rule files.",
        epilog="Examples:\n\ngdl play switch_house\n\ngdl new --from race_to_the_top our_race.gdl",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for heading, commands in COMMANDS.items():
        for name, command in commands.items():
            app.command(name, rich_help_panel=heading)(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"gdl {metadata.version('tabletop-gdl')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    with standard_streams():
        try:
            _run()
        except OutputLost as problem:
            _stop(str(problem), ExitStatus.FAILED)


def _run() -> None:
    try:
        application()(prog_name="gdl")
    except GdlError as problem:
        _stop(str(problem), ExitStatus.WRONG_CALL if isinstance(problem, UsageError) else ExitStatus.FAILED)
    except OSError as cause:
        subject = f"{cause.filename} cannot be used" if cause.filename else "gdl cannot go on"
        _stop(f"{subject}: {reason(cause)}.", ExitStatus.FAILED)
    finally:
        sys.stdout.flush()  # or a short output would fail only as Python exits, in Python's words


def _stop(message: str, status: ExitStatus) -> NoReturn:
    try:
        sys.stdout.flush()
    finally:
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(status)
