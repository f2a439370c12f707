"""Board games held to OpenSpiel move by move, and chess to published path counts."""

import functools
import random
import re
from collections import Counter

import pytest
from support import ROOT, bundled, follow, load, moves

pyspiel = pytest.importorskip("pyspiel")

slow = functools.partial(pytest.param, marks=pytest.mark.slow)


def in_step(game, theirs, labels, seed, players=(0, 1)):
    """Plays both to the end at random, and gives our last state.

    `labels` gives our choices for one of their actions, and `players` their number for each of our seats.
    """
    rng, ours = random.Random(seed), game.start()
    while not theirs.is_terminal():
        assert ours.to_move == (players.index(theirs.current_player()),), theirs
        choices = {action: labels(theirs, action) for action in theirs.legal_actions()}
        assert sorted(map(str, moves(ours))) == sorted({first for first, *_ in choices.values()}), theirs
        action = rng.choice(theirs.legal_actions())
        ours = follow(ours, *choices[action])
        theirs.apply_action(action)
    assert ours.is_over, theirs
    assert ours.result.winners == tuple(seat for seat in (0, 1) if theirs.returns()[players[seat]] > 0), theirs
    return ours


# Chess

ROLES = {"p": "pawn", "n": "knight", "b": "bishop", "r": "rook", "q": "queen", "k": "king"}


@functools.lru_cache(1)
def men_of(fen):
    """The letter on each square that has a man. White's are capitals."""
    ranks = re.sub(r"\d", lambda gap: "." * int(gap[0]), fen.split()[0]).split("/")
    return {
        f"{file}{8 - down}": letter
        for down, rank in enumerate(ranks)
        for file, letter in zip("abcdefgh", rank, strict=True)
        if letter != "."
    }


def chess_labels(theirs, action):
    if (short := theirs.action_to_string(action)).startswith("O-O"):
        return ["Castle queenside" if short.startswith("O-O-O") else "Castle kingside"]
    men, move = men_of(str(theirs)), pyspiel.chess.action_to_move(action, theirs.board()).to_lan()
    start, target, promotion = move[:2], move[2:4], move[4:]
    role = ROLES[men[start].lower()]
    if role == "pawn" and start[0] != target[0] and target not in men:
        return [f"Take en passant from {start} to {target}"]
    return [f"Move the {role} from {start} to {target}", *(f"Promote to a {ROLES[letter]}" for letter in promotion)]


@pytest.fixture
def chess_from(write):
    """The game from a position in Forsyth-Edwards notation, with White to move and no pawn open to en passant."""

    def chess_from(fen):
        lines = ['variant "A position" of chess', "change setup:"]
        for square, letter in men_of(fen).items():
            color = "white" if letter.isupper() else "black"
            lines.append(f'  add Man({color}, {ROLES[letter.lower()]}) to field["{square}"]')
        for seat, letters in ((1, "KQ"), (2, "kq")):
            for wing, letter in zip(("kingside", "queenside"), letters, strict=True):
                lines.append(f"  set players[{seat}]'s may_castle[{wing}] = {str(letter in fen.split()[2]).lower()}")
        return load(write("\n".join([*lines, "  do note_position(first(players))"])))

    return chess_from


def whole_moves(state):
    """The state after each move. A promotion is two choices here, and one move in the published counts."""
    for option in moves(state):
        after = state.apply(option)
        if after.to_move == state.to_move:
            yield from map(after.apply, moves(after))
        else:
            yield after


def paths(game, depth):
    """How many sequences there are of 1, 2, ... moves. The last are counted, and only played if they may promote."""

    def count(state):
        options = moves(state)
        promotions = [option for option in options if re.fullmatch(r"Move the pawn from .. to .[18]", str(option))]
        return len(options) + sum(len(moves(state.apply(option))) - 1 for option in promotions)

    level, counts = Counter([game.start()]), []
    while True:
        counts.append(sum(ways * count(state) for state, ways in level.items()))
        if len(counts) == depth:
            return counts
        onward = Counter()
        for state, ways in level.items():
            for after in whole_moves(state):
                onward[after] += ways
        level = onward


@pytest.mark.parametrize("depth", [2, slow(4)])
def test_chess_paths(depth):
    assert paths(bundled("chess"), depth) == [20, 400, 8_902, 197_281][:depth]


@pytest.mark.slow
@pytest.mark.parametrize(
    "fen",
    [
        "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
        "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
        "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    ],
    ids=["castling", "en passant and pins", "promotion"],
)
def test_chess_paths_where_the_rare_rules_apply(chess_from, fen):
    def their_paths(state, depth):
        actions = state.legal_actions()
        return len(actions) if depth == 1 else sum(their_paths(state.child(action), depth - 1) for action in actions)

    theirs = pyspiel.load_game("chess").new_initial_state(fen)
    assert paths(chess_from(fen), 3) == [their_paths(theirs, depth) for depth in (1, 2, 3)]


def test_chess_mate_in_two_moves_wins_for_black():
    played = [("pawn", "f2", "f3"), ("pawn", "e7", "e5"), ("pawn", "g2", "g4"), ("queen", "d8", "h4")]
    state = follow(bundled("chess").start(), *("Move the {} from {} to {}".format(*move) for move in played))
    assert state.result.winners == (1,)


def chess_in_step(seed):
    """How a random game ended, by OpenSpiel's account."""
    theirs = pyspiel.load_game("chess").new_initial_state()
    ours = in_step(bundled("chess"), theirs, chess_labels, seed, players=(1, 0))
    men = ours.view().look("field")
    assert {square: man.name for square, man in men.items() if man} == {
        square: f"{'white' if letter.isupper() else 'black'} {ROLES[letter.lower()]}"
        for square, letter in men_of(str(theirs)).items()
    }
    if ours.result.winners:
        return "checkmate"
    if not theirs.board().has_legal_moves():
        return "stalemate"
    if theirs.is_repetition_draw():
        return "repetition"
    return "fifty moves" if str(theirs).split()[4] == "100" else "material"


@pytest.mark.parametrize(
    ("seed", "ending"),
    [(57, "checkmate"), slow(59, "material"), slow(22, "fifty moves"), slow(52, "stalemate"), slow(40, "repetition")],
)
def test_chess_in_step_to_each_ending(seed, ending):
    assert chess_in_step(seed) == ending


# Go

THEIR_GO = (ROOT / "tests/benchmarks/games/short_go.gdl").read_text("utf-8")


@pytest.mark.parametrize(("size", "komi", "games"), [(9, 7, 1), (4, 0, 15), slow(9, 7, 20), slow(13, 6, 1)])
def test_go_in_step(write, size, komi, games):
    def labels(_, action):
        row, column = divmod(action, size)
        return ["Pass" if row == size else f"Play {chr(ord('a') + column)}{row + 1}"]

    game = load(write(THEIR_GO), settings={"size": size, "komi": komi})
    their_game = pyspiel.load_game("go", {"board_size": size, "komi": komi + 0.5})
    for seed in range(games):
        theirs = their_game.new_initial_state()
        ours = in_step(game, theirs, labels, seed)
        if ours.result.winners:
            # They tell only who won. A komi just either side of our margin shows that their margin is the same.
            black, white = ours.result.scores
            for nudge, result in ((-0.5, [1, -1]), (0.5, [-1, 1])):
                again = pyspiel.load_game("go", {"board_size": size, "komi": black - white + komi + nudge})
                replay = again.new_initial_state()
                for action in theirs.history():
                    replay.apply_action(action)
                assert replay.returns() == result


def test_go_is_counted_on_the_full_board():
    state = follow(load("go", settings={"size": 19}).start(), "Play d4", "Pass", "Pass")
    assert state.result.scores == (361, 7)


# Nine Men's Morris

POINTS = "a7 d7 g7 b6 d6 f6 c5 d5 e5 a4 b4 c4 e4 f4 g4 c3 d3 e3 b2 d2 f2 a1 d1 g1".split()  # noqa: SIM905

THEIR_MORRIS = (ROOT / "tests/benchmarks/games/short_morris.gdl").read_text("utf-8")


def morris_labels(theirs, action):
    if action < len(POINTS):
        verb = "Take the" if "Capture time" in str(theirs) else "Place a"
        return [f"{verb} man on {POINTS[action]}"]
    start, target = divmod(action - len(POINTS), len(POINTS))
    return [f"Move from {POINTS[start]} to {POINTS[target]}"]


@pytest.mark.slow
@pytest.mark.parametrize("games", [12, slow(60)])
def test_nine_mens_morris_in_step(write, games):
    game, their_game = load(write(THEIR_MORRIS)), pyspiel.load_game("nine_mens_morris")
    ends = [in_step(game, their_game.new_initial_state(), morris_labels, seed) for seed in range(games)]
    assert {end.result.winners for end in ends} == {(), (0,), (1,)}


# Kalah


def kalah_labels(theirs, action):
    """Their hollows count counterclockwise from the second player's store."""
    pit = f"South {action}" if action < 7 else f"North {action - 7}"
    return [f"Sow the {theirs.observation_tensor(0)[action]:.0f} in {pit}"]


@pytest.mark.parametrize("games", [40, slow(300)])
def test_kalah_in_step(games):
    outcomes = set()
    for seed in range(games):
        theirs = pyspiel.load_game("mancala").new_initial_state()
        result = in_step(bundled("kalah"), theirs, kalah_labels, seed).result
        seeds = theirs.observation_tensor(0)
        assert result.scores == (sum(seeds[1:8]), seeds[0] + sum(seeds[8:14]))
        outcomes.add(result.winners)
    assert outcomes == {(), (0,), (1,)}


# Walls on a grid's edges, and groups that are joined diagonally

QUORIDOR = """
game "Quoridor"
format 3
players 2
kind Lie = across, upright
piece Wall
board field = grid 5 by 5
board grooves of Wall = edges of field
board crossings of Wall = corners of field
each player:
  token pawn on field = if my seat is 1 then field["c5"] else field["c1"]
  value walls = 3

rule goal = if my seat is 1 then first(field's rows) else last(field's rows)
rule exits(square) = [other for groove in square's grooves where groove is empty for other in groove's field - square]
rule in_line(one, other) = one's row is other's row or one's column is other's column
rule beyond = exits(my left's pawn) - my pawn
rule straight_on = each square in beyond where in_line(square, my pawn)
rule jumps = if my left's pawn is not in exits(my pawn) then [] else if straight_on is empty then beyond else straight_on
rule span(crossing, lie) = each groove in crossing's grooves where
  (min(groove's field's column) is max(groove's field's column)) is (lie is across)

turn: must walk, build

action walk(square in exits(my pawn) - my left's pawn + jumps):
  label "{square}"
  move my pawn to square

action build(crossing in (each corner in crossings where count(corner's field) is 4), lie in Lie):
  label "{first(crossing's field)} {lie}"
  needs my walls > 0
  needs crossing is empty and every groove in span(crossing, lie) is empty
  needs afterwards(every player in players has distance(player's pawn, player's goal, exits) is not none)
  add Wall to crossing
  for groove in span(crossing, lie): add Wall to groove
  set my walls = my walls - 1

win crossed when my pawn is in my goal
end too_long after turn when turn_number is 100 and no player in players is crossed
"""

LINES_OF_ACTION = """
game "Lines of Action"
format 3
players 2
piece Checker(owner in players)
board field of Checker = grid 8 by 8

setup:
  for square in field - field's corners:
    if square's row is in [1, 8]: add Checker(players[1]) to square
    if square's column is in [1, 8]: add Checker(players[2]) to square

rule army = each square in field where square's piece is Checker(me)
rule beside(square) = each other in square's neighbors where other's piece is square's piece
rule united = count(connected(first(my army), beside)) is count(my army)

turn: must slide

action slide(start in my army, way in Direction):
  let path = ray(start, way)
  let length = 1 + count(each square in path + ray(start, opposite(way)) where square is not empty)
  needs length <= count(path)
  let target = path[length]
  label "{start} {target}"
  needs target is not in my army
  needs no place in [1 to length - 1] has path[place]'s piece is Checker(my left)
  if target is not empty: remove target's piece
  move start's piece to target

win together when my united and (me is active or not active's united)

# OpenSpiel calls it a draw when the checkers stand as they have stood before.
value seen[1 to 1000] = 0
before slide: set seen[turn_number] = fingerprint(field's piece)
end repeated after turn when fingerprint(field's piece) is in seen
"""


@pytest.mark.parametrize("seed", range(4))
def test_quoridor(seed, write):
    def labels(theirs, action):
        return [theirs.action_to_string(action).replace("h", " across").replace("v", " upright")]

    theirs = pyspiel.load_game("quoridor", {"board_size": 5}).new_initial_state()
    in_step(load(write(QUORIDOR)), theirs, labels, seed)


@pytest.mark.parametrize("seed", range(2))
def test_lines_of_action(seed, write):
    def labels(theirs, action):
        return [re.sub("[-x]", " ", theirs.action_to_string(action))]

    in_step(load(write(LINES_OF_ACTION)), pyspiel.load_game("lines_of_action").new_initial_state(), labels, seed)
