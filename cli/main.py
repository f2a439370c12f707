"""The `gdl` command."""

from __future__ import annotations

import io
import os
import sys
from typing import Annotated

import typer

from gdl.diagnostics import GdlError, UsageError
from gdl.source import printable

from .commands import check, compare, explain, listing, new, play, replay, simulate, solve, test

app = typer.Typer(
    help="Play, vary and test tabletop games from their rule files.",
    epilog="Examples:\n\ngdl play switch_house\n\ngdl new --from race_to_the_top our_race.gdl",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    play.play,
    replay.replay,
    new.new,
    check.check,
    explain.explain,
    test.test,
    simulate.simulate,
    compare.compare,
    solve.solve,
):
    app.command()(command)
app.command("list")(listing.list_games)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gdl {version('tabletop-gdl')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="gdl")
    except GdlError as problem:
        sys.stdout.flush()
        print("\n".join(map(printable, str(problem).split("\n"))), file=sys.stderr)
        sys.exit(2 if isinstance(problem, UsageError) else 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
