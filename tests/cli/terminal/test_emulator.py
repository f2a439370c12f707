"""The full screen in a terminal emulator, at 80 by 24."""

import os
import re
import signal

import pytest
from seating import Emulator, choose, let_bots_move, squeezed, table_of

from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.restoring import restore

pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")

FRAGILE = 'variant "Fragile" of tic_tac_toe\nafter mark(square): say "{1 / (square\'s row - 3)}"\n'


@pytest.fixture
def start():
    opened = []

    def start(*arguments, **options):
        opened.append(Emulator(arguments, **options))
        return opened[-1]

    yield start
    for terminal in opened:
        terminal.child.close(force=True)


def must_be_seen(table, since):
    """Worked out from the story alone, and not from a briefing: what touched Ann, the reveal, and her roll or card."""
    lines = [line for entry in table.match.entries[since:] for line in table.game.wording.story(entry.events, 1)]
    weighty = [line for line in lines if re.search("steals Ann's|guessed|would rather|is the primary", line)]
    latest = {entry.source: entry.move.label for entry in table.match.entries[since:] if entry.source.endswith("_die")}
    is_my_roll = lines and lines[-1].startswith("Ann rolls")
    faces = [f"{die.replace('_', ' ')} [{face}]" for die, face in latest.items() if is_my_roll]
    return [*weighty, *lines[-1:], *faces]


def listed_options(text):
    """The labels under the last rule across the screen, by number."""
    below = text.rpartition("──\n")[2]
    return dict(re.findall(r"(?m)(?:^|  )[ >]?(\d+)\. (.+?)(?=  |$)", below))


def play(terminal, table, most_choices=None):
    """Ann takes the first option each time. `table` is the same game, played here, to know what must be shown."""
    since = choices = 0
    while not table.is_over and choices != most_choices:
        moves, turn = table.moves(0), table.match.turns
        if not moves or (table.bots_due and 0 not in table.match.state.to_move):
            table.play(table.think(min(table.bots_due)))
            continue
        wanted = [*must_be_seen(table, since), *([f"Turn {turn}\n"] if turn else [])]

        def has_all(text, wanted=wanted, moves=moves):
            labels = [label for _, label in sorted(listed_options(text).items(), key=lambda pair: int(pair[0]))]
            is_listed = len(labels) >= min(3, len(moves)) and labels == list(map(str, moves[: len(labels)]))
            return is_listed and all(squeezed(each) in squeezed(text) for each in wanted)

        terminal.wait_until(has_all, patience=15)
        move = moves[0]
        terminal.press("1\r")
        since, choices = len(table.match.entries), choices + 1
        table.play(move)
    return choices


@pytest.mark.slow
@pytest.mark.parametrize("players", [3, 5, 10])
@pytest.mark.parametrize("game", ["switch_house", "race_to_the_top"])
def test_the_news_the_roll_and_the_options_are_on_the_screen_at_every_choice(start, game, players):
    terminal = start(game, "--players", players, "--humans", "Ann", "--bot", "random", "--seed", 1)
    with table_of(game, players=players) as table:
        assert play(terminal, table) > 5
    (winner,) = table.match.state.result.winners
    terminal.wait_for(f"Winner: {table.game.names[winner]}", "Enter: leave")
    terminal.press("\r")
    assert terminal.finish() == 0
    assert terminal.kept.endswith(f"Winner: {table.game.names[winner]}\n")


def test_ten_players_a_resize_and_a_quit(start):
    terminal = start("switch_house", "--players", 10, "--humans", "Ann", "--bot", "random", "--seed", 1, NO_COLOR="1")
    with table_of("switch_house", players=10) as table:
        play(terminal, table, most_choices=4)
        let_bots_move(table)
    terminal.wait_for(f"Turn {table.match.turns}", "More on Tab", "Ann to choose")
    terminal.resize(60, 180)
    terminal.wait_until(lambda text: squeezed(text).count("abcde") == 10 and "More on Tab" not in text)
    terminal.resize(24, 80)
    terminal.press("\x1b[B")
    terminal.wait_for(">1. ", "More on Tab", "Ann to choose")
    terminal.press("quit\r")
    assert terminal.finish() == 0
    assert terminal.kept.startswith("The game is saved.")
    assert not re.search(r"\x1b\[(\d+;)*(3\d|9[0-7])(;\d+)*m", terminal.written)


@pytest.mark.parametrize("how", ["Ctrl-C", "SIGTERM"])
def test_a_private_screen_leaves_no_trace(start, tmp_path, how):
    terminal = start("kuhn_poker", "--humans", "Ann,Bo", "--seed", 1, "--save", tmp_path / "game.json")
    terminal.wait_for("Only Ann should see")
    card = str(restore(records.read(tmp_path / "game.json")).state.view(0).look("hand")[0])
    terminal.press("\r")
    terminal.wait_for(f"hand: {card}")
    if how == "Ctrl-C":
        terminal.press("\x03")
    else:
        terminal.child.kill(signal.SIGTERM)
    assert terminal.finish() == 130
    assert terminal.echoes
    assert card not in terminal.kept + terminal.text
    assert "The game is saved." in terminal.kept


def test_changed_rules_are_mentioned_and_a_fault_stays_readable(start, write):
    rules = write(FRAGILE)
    with table_of(rules, ["Ann", "Bo"]) as table:
        choose(table, "Mark a1")
    rules.write_text(f"{FRAGILE}# mended\n")
    terminal = start("--resume", table.path)
    terminal.wait_for("Bo to choose.", "The rules have changed since this game began, in game.gdl.")
    terminal.press("a3\r")
    terminal.wait_for("there is a fault in its rules", "game.gdl:2:")
    terminal.press("\r")
    assert terminal.finish() == 1
    assert "game.gdl:2:" in terminal.kept


def test_bots_are_watched_to_the_end(start):
    terminal = start("tic_tac_toe", "--humans", 0, "--bot", "random", "--seed", 1)
    terminal.press(" ")
    terminal.wait_for("Space: go on")
    terminal.press("\r")
    terminal.wait_for("Enter: leave")
    terminal.press("\r")
    assert terminal.finish() == 0
    assert re.search(r"(?s)  a  b  c.* marks .*(Winner: Bot \d|No winner)\n$", terminal.kept)
