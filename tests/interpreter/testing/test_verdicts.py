"""The verdict on a variant: its faults, the promises that it overturns, and the examples that no longer apply."""

import json

import pytest

BASE = """game "Stroll"
players 2
die dice = 1 to 3
each player:
  value place = 0
turn:
  roll dice
  may walk
action walk: set my place = my place + dice
win home when my place >= 10
end tired when turn_number is 40
about walks_the_roll "A walk goes as far as the roll."
always walks_the_roll after walk = my place is earlier(my place) + dice
example a_three:
  chance 3
  choose walk
  expect my place is 3
"""
TITLE = 'variant "Ours" of "base.gdl"\n'
HURRY = "after walk: if dice is 1: set my place = my place + 1\n"


@pytest.fixture(autouse=True)
def base(write):
    write(BASE, "base.gdl")


def test_a_fault_comes_first_and_then_what_is_overturned(tested):
    status, printed = tested(f"{TITLE}after walk: set my place = my place + 1\nalways short = my place < 9\n")
    assert status == 1
    assert printed.index("Your file has a fault.") < printed.index("`short`") < printed.index("Your rule overturns")
    assert "  - A walk goes as far as the roll." in printed


def test_an_example_that_uses_a_refused_move_no_longer_applies(tested):
    status, printed = tested(f'{TITLE}before walk: needs dice < 3 else "no running"\n', "--json")
    assert status == 0 and json.loads(printed.partition("\n")[0])["inapplicable"] == ["a_three"]
    assert "`a_three` no longer applies" in printed


def test_a_need_that_stops_the_action_altogether_overturns_the_example(tested):
    status, printed = tested(f'{TITLE}before walk: needs dice > 3 else "never"\n')
    assert status == 1 and "remove a_three" in printed and "no longer applies" not in printed


def test_a_need_does_not_excuse_an_example_that_fails_for_another_reason_too(tested):
    text = f'{TITLE}remove walks_the_roll\nbefore walk: needs dice < 3 else "no"\nafter walk: set my place = my place + 1\n'
    status, printed = tested(text)
    assert status == 1 and "remove a_three" in printed


def test_an_inherited_example_that_cannot_set_up_its_position_is_no_fault_of_the_variant(tested, write):
    write(
        BASE.replace("  chance 3\n", "  set my place = 0 / count(each n in [1] where start is 0)\n  chance 3\n")
        + "rule start = 0\n",
        "base.gdl",
    )
    status, printed = tested(f'{TITLE}change start = 1\nafter setup: say "{{start}}"\n')
    assert status == 1 and "remove a_three" in printed and "Your file has a fault" not in printed


def test_a_promise_that_only_an_inherited_position_breaks_is_kept(tested, write):
    more = "rule most = 50\nalways near = my place < most\nexample far:\n  set my place = 30\n  expect over\n"
    write(BASE + more + 'after setup: say "{most}"\n', "base.gdl")
    status, printed = tested(f"{TITLE}change most = 20\n")
    assert status == 1 and "  remove far\n" in printed and "in the example `far`, though never in play" in printed


def test_mutation_leaves_out_an_example_that_no_longer_applies(tested):
    status, printed = tested(f'{TITLE}before walk: needs dice < 3 else "no running"\n', "--mutate")
    assert status == 0 and "no test notices this change" in printed


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n")]
)
def test_accept_adds_one_line_and_keeps_the_rest(command, tmp_path, monkeypatch, encoding, end):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    before = f"{TITLE}# Zoë's rule\n{HURRY}".rstrip().replace("\n", end).encode(encoding)
    (path := tmp_path / "ours.gdl").write_bytes(before)
    status, printed = command("test", path, "--games", 40, "--seed", 1, "--accept")
    assert status == 0 and ": passed:" in printed
    after = path.read_bytes()
    assert after.startswith(before)
    assert after.decode(encoding).split(end)[-3:] == ["", "remove walks_the_roll  # overturned on purpose", ""]
    assert command("test", path, "--games", 40, "--seed", 1, "--accept")[0] == 0 and path.read_bytes() == after


def test_accept_writes_nothing_while_there_is_a_fault(tested, tmp_path):
    text = f"{TITLE}after walk: set my place = my place + 1\nalways short = my place < 9\n"
    status, printed = tested(text, "--accept")
    assert status == 1 and "Nothing was written" in printed and (tmp_path / "game.gdl").read_text() == text


def test_accept_cannot_remove_the_test_of_a_variant_that_this_one_does_not_know(tested, write, tmp_path):
    other = write(
        'variant "Other" of "base.gdl"\nalways small after walk = my place <= earlier(my place) + 3\n', "other.gdl"
    )
    text = f"{TITLE}remove walks_the_roll, a_three\nafter walk: set my place = my place + 1\n"
    status, printed = tested(text, "--with", other, "--accept")
    assert status != 0 and "None of these files can remove `small`" in printed
    assert (tmp_path / "game.gdl").read_text() == text


def test_the_game_that_is_told_shows_the_rule_and_not_its_bookkeeping(tested, write):
    write(BASE.replace("may walk", "may walk, rest") + 'action rest: say "Rest."\n', "base.gdl")
    text = (
        f'{TITLE}value last in players\nbefore walk: needs me is not last else "not twice"\nafter walk: set last = me\n'
    )
    status, printed = tested(text)
    assert status == 0 and 'that is refused, because "not twice"' in printed and "last:" not in printed


def suggested(tested, text):
    status, printed = tested(text, "--suggest", "--json")
    assert status == 0
    return json.loads(printed.partition("\n")[0])["suggestions"]


def test_suggestions_hold_catch_a_slip_and_are_not_made_twice(tested):
    bare = BASE[: BASE.index("about")]
    lines = suggested(tested, bare)
    assert any("my place is earlier(my place) + dice" in line for line in lines)
    assert not any("dice >= 1" in line or "dice <= 3" in line for line in lines)
    pasted = bare + "\n".join(lines) + "\n"
    assert suggested(tested, pasted) == []
    assert tested(pasted.replace("set my place = my place", "set my left's place = my place"))[0] == 1


def test_a_suggestion_that_needs_the_usual_settings_says_so(tested):
    text = BASE[: BASE.index("about")].replace(">= 10", ">= goal") + "setting goal in 2 to 20 = 10\n"
    lines = suggested(tested, text)
    assert any("goal is not 10 or" in line for line in lines)
    assert tested(text + "\n".join(lines) + "\n", games=1000)[0] == 0
