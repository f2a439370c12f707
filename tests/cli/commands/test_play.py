"""The table with piped answers. Most tests run the command in this process, which spares them its start."""

import io
from pathlib import Path

import pytest
from seating import choose, table_of
from support import gdl

from gdl.cli.table import saves
from gdl.interpreter.runtime import records

TABLES = Path(__file__).parents[1] / "games"
NOUGHTS = [TABLES / "noughts.gdl", "--humans", "Ann,Bo"]
RACE = ["race_to_the_top", "--humans", "Ann,Bo,Cy", "--seed", "1"]
HOUSE = ["switch_house", "--humans", "Ann", "--seed", "1", "--bot", "random"]
FIRST_OPTIONS = ["1"] * 500


@pytest.fixture
def save(tmp_path):
    return tmp_path / "game.json"


def labels(record):
    return [move.label for move in records.read(record).moves]


def test_the_level_of_the_bots_can_be_typed_there(run, tmp_path):
    output = run("play", "tic_tac_toe", "--save", tmp_path / "game.json", answers=["Easy", "Ann"])
    assert output.index("They are normal. Type easy or hard") < output.index("They are easy. Type normal or hard")
    assert [seat.bot for seat in records.read(tmp_path / "game.json").seats] == [None, "easy"]


def test_with_no_flags_it_asks_who_plays_and_seats_bots(run):
    output = run("play", "race_to_the_top", answers=["help", "Ann, ann", "11", "Ann, Bo"])
    for line in ("Who is playing?", "has not begun", "Two players are called", "only 10 seats"):
        assert line in output
    assert "Players: Ann, Bo, Bot 1\n" in output


@pytest.mark.parametrize("game", ["switch_house", "race_to_the_top"])
@pytest.mark.parametrize("humans", ["0", "1", "Ann,Bo"])
def test_both_games_are_played_to_a_win(run, game, humans):
    output = run("play", game, "--humans", humans, "--seed", 1, "--bot", "random", answers=FIRST_OPTIONS)
    assert output.splitlines()[-1].startswith("Winner: ")


def test_a_turn_is_told_in_the_rule_files_words(run):
    output = run("play", "switch_house", "--humans", 0, "--seed", 1, "--bot", "random")
    for words in ("rolls switch and", "places a", "steals Bot", "so the turn passes.", "declines.", "filled a"):
        assert words in output


def test_it_opens_with_the_goal_and_draws_a_track_once_and_answers_in_their_words(run):
    output = run("play", "race_to_the_top", "--humans", "Ann", "--seed", 1, "--bot", "random", answers=["1"] * 6)
    assert output.count("Goal: Be the first up the hill, to square 100.") == 1
    assert output.count("95↓26") == 1
    assert "choice: get one big present" in output
    assert "choice: first" not in output


def test_bots_are_normal_unless_told_otherwise(run, save):
    run("play", "tic_tac_toe", "--humans", "Ann", "--save", save)
    assert [seat.bot for seat in records.read(save).seats] == [None, "normal"]


def test_a_game_that_nobody_wins(run):
    output = run("play", *NOUGHTS, answers=["a1", "b2", "c3", "b1", "b3", "a3", "c1", "c2", "a2"])
    assert "The board is full." in output
    assert output.endswith("\nNo winner\n")


def test_a_mistake_asks_again(run, save):
    mistakes = ["0", "10", "-1", "9" * 5000, "²", "", "!", "mark", "\x1b[2J", "[/bold]", "undo it", "back"]
    output = run("play", *NOUGHTS, "--save", save, answers=[*mistakes, " B2 "])
    assert labels(save) == ["Mark b2"]
    assert output.count("Type a number from 1 to 9") == len(mistakes) - 1
    assert "That fits several options." in output
    assert "\x1b" not in output


@pytest.mark.parametrize("game", [HOUSE, RACE, NOUGHTS], ids=["the table's question", "a secret", "a choice"])
def test_commands_work_at_any_prompt(run, game):
    output = run("play", *game, answers=["help", "rules", "why", "back", "undo", "board", "quit", "1"])
    assert "draw the table again" in output
    assert "take back" in output.partition("stop; the game is saved")[2]
    assert "That is not an option" not in output
    assert "The game is saved." in output


def test_a_long_list_is_asked_in_parts(run, save):
    output = run("play", TABLES / "pawns.gdl", "--humans", "Ann,Bo", "--save", save, answers=["a2", "back", "h2", "g3"])
    assert "Ann to choose. Which pawn?" in output
    assert labels(save) == ["h2 to g3"]


def test_words_that_fit_several_steals_shorten_the_list(run, write, save):
    crowded = write("""variant "Crowded" of switch_house
change size_die = [switch]
change color_die = [any]
after setup:
  as players[1]'s others:
    for square in my house where square's column < 5 and square's row < 4:
      add Pyramid(square's size, square's color) to square
""")
    output = run("play", crowded, *HOUSE[1:], "--save", save, answers=["Ann", "steal", "bot 2", "1", "1"])
    assert "So far: steal, bot 2. Which move?" in output
    assert "Steal Bot 1" not in output.partition("So far: steal, bot 2.")[2].partition("Ann>")[0]
    assert "Ann steals Bot 2's" in output


def test_several_cards_are_picked_one_by_one(run):
    output = run("play", TABLES / "tricks.gdl", "--humans", "A,B,C,D", "--seed", 1, answers=["1", "1"])
    assert output.count("Which gifts?") == 2
    assert "  11. Give " in output


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        (["why b2"], "Not allowed: that square is taken."),
        (["why", "mark", "b2"], "Not allowed: that square is taken."),
        (["why a1"], "That is on offer: Mark a1."),
        (["why decline"], "the rules say must"),
    ],
)
def test_why_gives_the_rules_own_reason(run, asked, answer):
    assert answer in run("play", *NOUGHTS, answers=["b2", *asked])


def test_why_in_switch_house(run):
    output = run("play", *HOUSE, answers=["Ann", "why steal", "why place small black", "why small yellow a1"])
    assert "Ann rolls any and yellow." in output
    assert "Not now: the rules offer that only when the face of the size die is switch." in output
    assert "Not allowed: that is not the color you rolled." in output
    assert "Not allowed: a pyramid only fits an empty square of its own color and size." in output


def test_undo_takes_back_a_choice_and_the_bots_reply(run, save):
    run("play", NOUGHTS[0], "--humans", "Ann", "--save", save, answers=["a1", "undo", "c3"])
    assert labels(save)[0] == "Mark c3"
    assert len(labels(save)) == 2


def test_alone_undo_goes_back_past_a_roll_and_says_so(run, save):
    output = run("play", *HOUSE, "--save", save, answers=["Ann", "1", "undo"])
    assert "That goes back past a roll or a draw, and the same will come again." in output
    assert not [label for label in labels(save) if label.startswith("Place")]


@pytest.mark.parametrize(("answer", "moves"), [("yes", []), ("no", ["Peek"]), ("back", ["Peek"])])
def test_undo_takes_back_what_was_shown_only_if_the_others_agree(run, write, save, answer, moves):
    game = write("""game "Peek"
players 2
hidden value prize in 1 to 3 = 2
turn: must peek
action peek: show prize
win never "won" when prize is 3
""")
    output = run("play", game, "--humans", 2, "--save", save, answers=["1", "undo", answer])
    assert "Secrets have been seen since that choice. Does Player 2 agree?" in output
    assert labels(save) == moves


def test_warnings_are_mentioned_briefly(write):
    unused = "".join(f"rule spare_{number} = 1\n" for number in range(5))
    done = gdl("play", write(NOUGHTS[0].read_text() + unused), "--humans", 2)
    assert done.stderr.count(": warning: `spare_") == 2
    assert done.stderr.endswith("`gdl check` has 3 more warnings.\n")


def test_a_sealed_answer_can_be_undone_and_is_not_told(run, save):
    first, second = (run("play", *RACE, "--save", save, answers=[answer, "undo"]) for answer in "12")
    assert "last choice is taken back" in first
    assert first == second


def test_answers_are_echoed_unless_secret(run):
    assert "Ann> b2\n" in run("play", *NOUGHTS, answers=["b2"])
    output = run("play", *RACE, answers=["mumble", "2"])
    assert "mumble" not in output
    assert output.count("(secret)> \n") == 3


def test_a_sealed_answer_survives_a_quit_and_stays_sealed(run, save):
    told = []
    for answer in "12":
        save.unlink(missing_ok=True)
        output = run("play", *RACE, "--save", save, answers=[answer])
        told.append(output + run("replay", save) + run("play", "--resume"))
    assert told[0] == told[1]
    assert " guessed right." in run("play", "--resume", answers=["2", "2"])


@pytest.mark.slow
@pytest.mark.parametrize("game", ["switch_house", "race_to_the_top"])
def test_a_resumed_game_goes_as_it_would_have(run, tmp_path, game):
    whole, broken = tmp_path / "whole.json", tmp_path / "broken.json"
    run("play", game, "--humans", "Ann", "--seed", 3, "--save", whole, answers=FIRST_OPTIONS)
    run("play", game, "--humans", "Ann", "--seed", 3, "--save", broken, answers=["1"] * 4)
    assert len(labels(broken)) < len(labels(whole))
    run("play", "--resume", broken, answers=FIRST_OPTIONS)
    assert broken.read_bytes() == whole.read_bytes()


def test_resume_needs_no_rule_file(run, write):
    game = write(NOUGHTS[0].read_text())
    run("play", game, "--humans", "Ann,Bo", answers=["a1", "b1", "a2", "b2"])
    game.unlink()
    assert run("play", "--resume", answers=["a3"]).endswith("Winner: Ann\n")


def test_a_finished_game_does_not_hide_an_unfinished_one_from_resume(run):
    run("play", *NOUGHTS, answers=["a1"])
    run("play", TABLES / "towers.gdl", "--humans", 0)
    assert "Bo to choose." in run("play", "--resume")


def test_resume_takes_the_latest_of_several_finished_games(run, tmp_path):
    for name in ("first", "second", "third"):
        run("play", "tic_tac_toe", "--humans", 0, "--bot", "random", "--save", tmp_path / f"{name}.json")
        assert saves.latest().stem == name
    (tmp_path / "third.json").unlink()
    assert saves.latest().stem == "second"


def test_a_game_counts_as_finished_even_if_its_table_is_never_left():
    with table_of("tic_tac_toe", ["Ann", "Bo"]) as first, table_of("tic_tac_toe", ["Ann", "Bo"]) as second:
        for table in (second, first):
            choose(table, "Mark a1", "Mark b1", "Mark a2", "Mark b2", "Mark a3")
        assert saves.latest() == first.path.resolve()
        second.undo(second.plan_undo(None))
        assert saves.latest() == second.path.resolve()


def test_save_keeps_a_record_that_is_in_the_way_and_leaves_other_files(run, save, write):
    run("play", *NOUGHTS, "--save", save, answers=["a1"])
    run("play", *NOUGHTS, "--save", save, answers=["b1"])
    assert (labels(save.with_stem("game.1")), labels(save)) == (["Mark a1"], ["Mark b1"])
    letter = write("Dear Ann", "letter.txt")
    assert "left alone" in run("play", *NOUGHTS, "--save", letter, status=2)
    assert letter.read_text() == "Dear Ann"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "Name a game"),
        (["--resume"], "no saved game"),
        (["--resume", "--seed", "1"], "--seed cannot be given"),
        (["switch_house", "--humans", "-1"], "From 0 to"),
        (["switch_house", "--humans", "4", "--players", "3"], "only 3 seats"),
        (["switch_house", "--humans", "0", "--bot", "genius"], "no bot called"),
        (["switch_house", "--humans", "0", "--save", "no/such/folder.json"], "no folder"),
    ],
)
def test_a_wrong_call(run, arguments, complaint):
    assert complaint in run("play", *arguments, status=2)


@pytest.mark.slow
def test_replay_retells_a_finished_game(run, save):
    played = run("play", "race_to_the_top", "--humans", 0, "--seed", 1, "--save", save)
    assert run("replay", save) == played


def test_replay_says_how_to_go_on_with_an_unfinished_game(run, save):
    run("play", *NOUGHTS, "--save", save, answers=["a1"])
    output = run("replay", save)
    assert "it stops in turn 2." in output
    assert output.endswith(f"gdl play --resume {save}\n")


@pytest.mark.parametrize("command", [["replay"], ["play", "--resume"]])
@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [("Mark a1", "Mark b2", "edited"), ('"format": 2', '"format": 9', "newer"), ("\n}", "", "damaged")],
)
def test_a_bad_record_is_refused_and_left_as_it_is(run, save, command, old, new, complaint):
    run("play", *NOUGHTS, "--save", save, answers=["a1"])
    save.write_text(damaged := save.read_text().replace(old, new))
    assert complaint in run(*command, save, status=1)
    assert save.read_text() == damaged


def test_a_fault_in_the_rules_is_saved_and_replayed(run, write, save):
    game = write("""game "Overflow"
players 1
value total in 0 to 2 = 0
turn: must count_up
action count_up: set total = total + 1
win nine "reached nine" when total is 9
""")
    complaint = run("play", game, "--humans", 0, "--save", save, status=1)
    assert "game.gdl:5:" in complaint
    assert run("replay", save, status=1) in complaint


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_console_that_is_not_utf8(run, monkeypatch, encoding):
    class Console(io.BytesIO):
        def isatty(self):
            return True

    with monkeypatch.context() as patch:
        patch.setenv("TERM", "dumb")
        patch.setattr("sys.stdout", output := io.TextIOWrapper(Console(), encoding, write_through=True))
        run("play", *HOUSE[:2], "李", "--seed", 1, answers=[1, 1])
    assert output.buffer.getvalue().isascii()
    assert b"/\\ large" in output.buffer.getvalue()


def test_enter_takes_a_lone_option(run):
    assert "Ann rolls" in run("play", "snakes_and_ladders", "--humans", "Ann", answers=[""])


def test_a_whole_move_can_be_typed_at_its_first_part_and_its_order_counts(run):
    output = run("play", "breakthrough", "--humans", "Ann,Bo", answers=["d3 d2", "d2 d3"])
    assert output.count("Ann moves from d2 to d3") == 1
    assert output.index("That is not an option") < output.index("Ann moves from")


def test_several_cards_can_be_picked_at_once(run, save):
    run("play", "hearts", "--humans", "Ann,Bo", "--bot", "random", "--save", save, answers=["1 5 13"])
    assert [move.seat for move in records.read(save).moves if move.label.startswith("Pass")] == [0]


def test_a_move_that_is_not_allowed_gets_its_reason(run):
    assert "Not allowed: that square is taken." in run(
        "play", "tic_tac_toe", "--humans", "Ann,Bo", answers=["b2", "b2"]
    )


def test_a_hint_finds_the_win(run):
    assert "Hint: Mark c1" in run("play", "tic_tac_toe", "--humans", "Ann,Bo", answers=["a1", "a2", "b1", "b2", "hint"])


def test_a_game_that_failed_is_resumed_from_the_choice_before_and_its_record_is_kept(run, write, save):
    fragile = write('variant "Fragile" of tic_tac_toe\nafter mark(square): say "{1 / (square\'s row - 3)}"\n')
    run("play", fragile, "--humans", "Ann,Bo", "--save", save, answers=["a1", "a3"], status=1)
    kept = save.read_bytes()
    assert "Bo marks b2" in run("play", "--resume", save, answers=["b2"])
    assert save.read_bytes() == kept


def test_a_record_cannot_make_gdl_import_a_bot(run, write, save, tmp_path, monkeypatch):
    write("class Meek:\n    def choose(self, view, options, sample):\n        return options[0]\n", "meek_bot.py")
    monkeypatch.chdir(tmp_path)
    assert "Bot 1 marks b1" in run(
        "play", "tic_tac_toe", "--humans", "Ann", "--bot", "meek_bot:Meek", "--save", save, answers=["a1"]
    )
    assert "if you trust it" in run("play", "--resume", save, status=2)
    assert "Bot 1 marks c1" in run("play", "--resume", save, "--bot", "meek_bot:Meek", answers=["c3"])
