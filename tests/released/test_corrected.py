"""Records of format 1 whose games have since been corrected. Each was saved by the release, with the result beside it.

`level_cap.json` has a second training that the rules forbid. The release allowed it, because `afterwards` did not see a
part that the action had set.
"""

import json
import shutil
from pathlib import Path

import pytest

from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.restoring import restore

HERE = Path(__file__).parent / "corrected"
EXPECTED = json.loads((HERE / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", sorted(set(EXPECTED) - {"level_cap.json"}))
def test_it_ends_as_it_did_and_does_so_again_in_the_new_format(name, tmp_path):
    match = restore(records.read(HERE / name))
    state = match.state
    found = {"winners": list(state.result.winners), "scores": list(state.result.scores)}
    if "taken" in EXPECTED[name]:
        found["taken"] = [list(map(str, state.view().look("taken", seat))) for seat in range(2)]
    assert found == EXPECTED[name]
    records.write(match.record, tmp_path / name)
    assert (again := records.read(tmp_path / name)).format == 2 and restore(again).state == state


def test_words_that_were_typed_on_copies_are_each_on_their_own_card(run):
    told = run("replay", HERE / "blanks.json")
    assert "Player 1: Lay A cat" in told and "Player 2: Lay A dog" in told


@pytest.mark.parametrize("command", [["replay"], ["play", "--resume"]])
def test_a_move_that_is_no_longer_allowed_is_named_and_the_record_is_left_whole(run, tmp_path, command):
    path = shutil.copy(HERE / "level_cap.json", tmp_path)
    assert 'stops at move 2, the choice "Train unit 2"' in " ".join(run(*command, path, status=1).split())
    assert Path(path).read_bytes() == (HERE / "level_cap.json").read_bytes()
