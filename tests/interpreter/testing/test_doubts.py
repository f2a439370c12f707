"""What `gdl test` doubts about a file that passes, and what it proves."""

import json

import pytest

WALK = """game "Walk"
players 2
die dice = 1 to 3
board path = track 0 to 6
each player:
  token pawn on path = 0
turn:
  roll dice
  must walk
action walk:
  move my pawn to min(my pawn + dice, 6)
win home when my pawn is 6
"""
CARDS = 'piece Card(number in 1 to 30) called "card {number}"\npile drawn of Card\n'
DOUBTS = {
    "need": ('before walk: needs dice < 9 else "too far"', "this need never refused a move"),
    "win": ("win twice when my pawn is 1 and dice is 3 and me is active", "no game ended by `twice`"),
    "action": ('after turn: may fly\naction fly:\n  needs my pawn > 9\n  say "Up!"', "`fly` never happened"),
    "squares": ("replace board path = track 0 to 9", "nothing ever stood on squares 7 to 9 of path"),
    "cards": (
        f"{CARDS}stack cards of Card = all\nafter setup: draw 28 from cards to drawn",
        "never drawn from cards: card 1 and card 2",
    ),
    "hidden words": (
        'hidden value luck = 0\nafter walk:\n  set luck = dice\n  let felt = luck\n  show luck\n  set luck = 9\n  say "It was {felt}."',
        "`felt` was always `(hidden)` from somebody who heard this",
    ),
    "secret": (
        "each player:\n  private value last_roll = 0\nafter walk:\n  set my last_roll = dice\n  show my last_roll",
        "last_roll is private, but everyone always knew it",
    ),
    "seat": ("next player = me", "with 2 players, Player 2 never had a turn or a choice"),
    "unused": ("value spare = 0", "`spare` is never used"),
}


@pytest.fixture
def verdict(command, write, monkeypatch):
    def verdict(lines, *flags, engine="native"):
        monkeypatch.setenv("GDL_ENGINE", engine)
        write(WALK, "walk.gdl")
        file = write(f'variant "Doubtful" of "walk.gdl"\n{lines}\n')
        status, printed = command("test", file, "--seed", 1, "--games", 100, "--json", *flags)
        return status, json.loads(printed.splitlines()[0])

    return verdict


def messages(found):
    return [each["message"] for each in found["warnings"] if "this variant parts from" not in each["message"]]


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_doubt_is_a_warning_and_the_file_still_passes(verdict, doubt):
    lines, message = DOUBTS[doubt]
    status, found = verdict(lines)
    assert (status, found["passed"], messages(found)) == (0, True, [message])


def test_the_reference_interpreter_doubts_too(verdict):
    assert messages(verdict(DOUBTS["squares"][0], engine="reference")[1]) == [DOUBTS["squares"][1]]


@pytest.mark.parametrize(
    "lines",
    [
        'before walk: needs dice < 3 or my pawn > 0 else "too fast"\nchange turn:\n  roll dice\n  may walk',
        "each player:\n  private value last_roll = 0\nafter walk: set my last_roll = dice",
        f"{CARDS}deck cards of Card = all\nafter setup: draw from cards to drawn",
        'setting flying in [false] = false\nafter turn: if flying: may fly\naction fly: say "Up!"\nwin up when flying',
    ],
)
def test_what_does_happen_or_is_turned_off_is_not_doubted(verdict, lines):
    assert messages(verdict(lines)[1]) == []


@pytest.mark.slow
def test_a_need_that_refuses_only_rarely_is_not_doubted(verdict):
    lines = "die luck = 1 to 900\nchange turn:\n  roll dice, luck\n  may walk\nbefore walk: needs luck is not 7"
    assert messages(verdict(lines)[1]) == []


@pytest.mark.slow
def test_strict_fails_on_a_warning_unless_it_is_intended(verdict):
    lines = f'{DOUBTS["need"][0]}\n{DOUBTS["squares"][0]}\nafter walk: say "Done."'
    status, found = verdict(lines, "--strict")
    assert (status, found["passed"], len(found["warnings"])) == (1, False, 2)
    status, found = verdict(f'{lines}\nintended path, "too far" because "they are for a longer game"', "--strict")
    assert (status, found["warnings"]) == (0, [])


def test_a_variants_own_doubts_come_first(verdict):
    found = verdict("change walk: move my pawn to 6\nbefore walk: needs dice < 9")[1]
    own, *inherited = (each["file"].rpartition("/")[2] for each in found["warnings"])
    assert (own, set(inherited)) == ("game.gdl", {"walk.gdl"})


@pytest.mark.native
def test_a_small_game_is_proved(command):
    assert "holds in all 5,478 positions" in command("test", "tic_tac_toe", "--games", 50)[1]


def test_the_proof_finds_what_random_play_misses(tested):
    lock = """game "Lock"
players 1
value right = 0
turn: must dial
action dial(number in 1 to 50):
  if number is not 7 + 9 * right: end game
  set right = right + 1
end done when right is 4
always stays_shut = right < 4
"""
    status, printed = tested(lock, "--shorten", 0, engine="native")
    assert status == 1 and "`stays_shut` does not hold" in printed
    assert all(f"Dial {number}" in printed for number in (7, 16, 25, 34))


def test_broken_inherited_tests_are_grouped_after_the_variants_own_failure(command, write, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    tests = """always by_the_roll after walk = my pawn <= earlier(my pawn) + dice
always not_too_far = my pawn <= 6
example one_step:
  chance 1
  choose walk
  expect my pawn is 1
"""
    write(WALK + tests, "walk.gdl")
    file = write('variant "Leap" of "walk.gdl"\nafter walk: move my pawn to 6\nsometimes halfway = my pawn is 3\n')
    status, printed = command("test", file, "--seed", 1, "--games", 20)
    assert status == 1
    assert printed.index("`halfway` never held") < printed.index("overturns 2 things")
    assert "which leaves 2 of the 4 tests:\n  remove by_the_roll, one_step\n" in printed
