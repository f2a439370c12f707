"""The default run catches each planted fault. The benchmark does the same over ten seeds."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

FAULTS = sorted((Path(__file__).parent / "faults").glob("*.gdl"))
# These can be caught with no game failing, so the default run would play on to its end.
FEWER_GAMES = {"turn_skipped": 100, "win_out_of_reach": 300}


@pytest.mark.parametrize("path", FAULTS, ids=lambda path: path.stem)
def test_the_fault_is_caught_and_told_briefly(command, path):
    text = path.read_text(encoding="utf-8")
    fewer = ["--games", FEWER_GAMES[path.stem]] if path.stem in FEWER_GAMES else []
    status, printed = command("test", path, "--seed", 1, *fewer)
    report = re.search(f"error: .*(?:{re.search('# Reported as: (.*)', text)[1]})(?s:.*)", printed)
    assert (status, bool(report)) == (1, True), printed
    if "# Can show in:" in text:
        assert int(re.search(r"\nWith .*, (?:in (\d+) turn|before the first)", report[0])[1] or 0) <= 10, printed
    if path.stem == "deck_too_small":
        assert "With 9 players" in printed
