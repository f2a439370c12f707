import os
import re
import subprocess
import sys

GAME = """game "Count"
players 2
value total = 0
turn: must add_up
action add_up(number in 1 to 2): set total = total + number
win ten when total >= 10 and me is active

always counts_up after add_up = total > earlier(total)
always below_five = total < 5
always below_eight = total < 8
sometimes eleven = total is 11
sometimes twelve = total is 12
example right:
  choose add_up(2)
  expect total is 2
example wrong:
  choose add_up(2)
  expect total is 3
"""


def pytest_in(folder, *flags):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *flags],
        cwd=folder,
        env={**os.environ, "GDL_ENGINE": "reference", "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
    )
    return dict(re.findall(r"^(\S+::.+?) (PASSED|FAILED|SKIPPED)", done.stdout, re.MULTILINE)), done


def test_rule_files_are_left_alone_unless_asked_for(write, tmp_path):
    write(GAME)
    assert pytest_in(tmp_path)[1].returncode == 5


def test_each_property_and_example_is_an_item_with_its_own_verdict(write, tmp_path):
    write(GAME)
    write("rule twice(number) = 2 * number\n", "part.gdl")
    verdicts, done = pytest_in(tmp_path, "--gdl", "--gdl-games", "30")
    passed, failed = ["plays soundly", "counts_up", "eleven", "right"], ["below_five", "below_eight", "twelve", "wrong"]
    assert verdicts == {f"game.gdl::{name}": "PASSED" if name in passed else "FAILED" for name in passed + failed}
    assert "With 2 players, in 3 turns:" in done.stdout


def test_faults_of_the_rules_themselves(write, tmp_path):
    write('game "Empty"\n', "empty.gdl")
    write(GAME.split("always")[0].replace("total = 0", "total in 0 to 9 = 0") + "always sane = total >= 0\n")
    verdicts, done = pytest_in(tmp_path, "--gdl", "--continue-on-collection-errors")
    assert verdicts == {"game.gdl::plays soundly": "FAILED", "game.gdl::sane": "SKIPPED"}
    assert "nothing says how many can play" in done.stdout
    assert "Traceback" not in done.stdout


def test_a_seed_tells_the_same_game_as_the_command_does_whatever_pytest_has_loaded(write, tmp_path, tested):
    """A random game seldom takes the same number 25 times, so the round that fails is one with a drawn plan."""
    text = GAME.split("always")[0].replace("1 to 2", "1 to 9").replace(">= 10", ">= 200")
    text += "value ones = 0\nafter add_up(number): if number is 1: set ones = ones + 1\nalways few = ones < 25\n"
    write(f"NUMBERS = {[*range(101, 1000, 7), *range(10**6, 10**9, 10**7)]}\n", "conftest.py")
    by_command = tested(text, "--shorten", 0, games=30)[1]
    by_plugin = pytest_in(tmp_path, "--gdl", "--gdl-games=30", "--gdl-seed=1", "--gdl-shorten=0")[1].stdout
    story = re.search(r"With 2 players, in \d+ turns:\n(  .*\n)+", by_command)[0]
    assert story in by_plugin
    assert "This game was not shortened." in by_plugin


def test_a_doubt_is_one_of_pytests_warnings(tmp_path):
    (tmp_path / "count.gdl").write_text(GAME.partition("always")[0] + "win never when total is 40\n")
    flags = ["--gdl", "--gdl-games", "20", "-p", "no:cacheprovider"]
    done = subprocess.run([sys.executable, "-m", "pytest", *flags], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "count.gdl:8: RulesWarning: no game ended by `never`" in done.stdout, done.stdout
