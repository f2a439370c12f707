"""The pytest plugin. With `pytest --gdl`, each property and example of a rule file is a test."""

from __future__ import annotations

import argparse
from pathlib import Path

import pytest

from ..shell.defaults import SHORTEN_SECONDS


def _count(written: str) -> int:
    if not written.isdecimal() or int(written) < 1:
        raise argparse.ArgumentTypeError("give a whole number, at least 1")
    return int(written)


def _seconds(written: str) -> int:
    if not written.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number of seconds")
    return int(written)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gdl")
    group.addoption("--gdl", action="store_true", help="collect .gdl rule files as tests")
    group.addoption("--gdl-games", type=_count, metavar="N", help="how many games to play of each rule file")
    group.addoption("--gdl-seed", type=int, default=0, metavar="N", help="the seed for those games (0)")
    group.addoption(
        "--gdl-shorten",
        type=_seconds,
        default=SHORTEN_SECONDS,
        metavar="SECONDS",
        help=f"the most time to spend on shortening each failing game ({SHORTEN_SECONDS})",
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".gdl" or not parent.config.getoption("gdl"):
        return None
    from .pytest_items import RuleFile

    collector: pytest.Collector = RuleFile.from_parent(parent, path=file_path)
    return collector
