"""Option numbers, parts by name, arrays and pickles."""

import copy
import itertools
import pickle
import subprocess
import sys

import numpy as np
import pytest
from stepping import allowed, game
from support import follow, random_states

from gdl.interpreter import HIDDEN, Game, UsageError
from gdl.interpreter.runtime.compiled import CompiledGame


def names(option, of):
    return [of.option_name(number) for number in option.numbers]


def test_a_number_keeps_its_meaning_when_others_go_off_offer():
    noughts = game("tic_tac_toe")
    state = follow(noughts.start(), "Mark a1", "Mark b2")
    assert noughts.option_count == 9
    assert [option.number for option in state.options(0)] == allowed(state.mask(0)) == [1, 2, 3, 5, 6, 7, 8]
    assert (noughts.option_name(5), state.options(0)[3].parts_by_name) == ("mark square=c2", {"square": "c2"})
    assert not state.mask(1).any()
    with pytest.raises(UsageError, match="from 0 to 8"):
        noughts.option_name(9)


def test_an_action_has_the_same_numbers_at_every_choice(write):
    rules = 'game "Two"\nplayers 1\nplay: as players:\n  must take(2)\n  must take(4)\naction take(most, n in most - 1 to most): say "{n}"'
    first = Game.load(write(rules.replace("play: as players:\n  ", "play:\n as players:\n  "))).start()
    second = first.apply(first.options(0)[0])
    assert [allowed(each.mask(0)) for each in (first, second)] == [[0, 1], [2, 3]]


def test_a_wide_number_is_given_digit_by_digit():
    odd = game("oddments")
    found = {each.parts_by_name["amount"]: names(each, odd) for each in odd.start().options(0)}
    assert found[7] == ["pay amount=7 ..."]
    assert found[10000] == ["pay amount=10000 ...", "pay amount=0 ..."]
    assert found[-12345] == [f"pay amount={digit} ..." for digit in ("(minus)", 10000, 2300, 45)]


def test_a_list_is_chosen_item_by_item():
    odd = game("oddments")
    state = odd.start().apply(odd.start().options(0)[0])
    pair = next(
        each for each in state.options(0) if [card.traits["n"] for card in each.parts_by_name["cards"]] == [3, 3]
    )
    three, again, done = pair.numbers
    assert three == again and names(pair, odd)[2] == "buy cards=(done) ..."
    assert allowed(state.mask(0, [three])) == [three, three + 1, done]
    assert allowed(state.mask(0, [three, three])) == [done]
    plane = odd.planes["(chosen)"]
    counts = dict(zip(plane.values, plane.of(state.view(0).array([three, three])), strict=True))
    assert {name: count for name, count in counts.items() if count} == {odd.option_name(three): 2}
    with pytest.raises(UsageError, match="part by part"):
        _ = pair.number


def test_a_piece_that_lies_face_down_is_numbered_by_its_place():
    odd, state = game("oddments"), game("oddments").start()
    for _ in range(2):
        state = state.apply(state.options(0)[0])
    options = {action: list(found) for action, found in itertools.groupby(state.options(0), lambda each: each.action)}
    assert [names(each, odd) for each in options["lift"]] == [[f"lift card=(unseen {n})"] for n in (1, 2, 3, 4)]
    assert [names(each, odd)[0] for each in options["grab"]] == [
        f"grab times={times} card=(unseen {n})" for times in (1, 2) for n in range(1, 9)
    ]
    assert names(options["flip"][0], odd)[0].startswith("flip card=c1 own=")
    assert {each.parts_by_name["card"] for each in options["lift"] + options["flip"]} == {HIDDEN}


@pytest.mark.parametrize("name", ["oddments", "bids", "shut_the_box", "kuhn_poker"])
def test_no_options_numbers_are_the_start_of_anothers(name):
    for state in itertools.chain.from_iterable(random_states(game(name), seed) for seed in range(5)):
        for seat in state.to_move:
            ordered = sorted(option.numbers for option in state.options(seat))
            assert all(later[: len(earlier)] != earlier for earlier, later in itertools.pairwise(ordered))
            assert allowed(state.mask(seat)) == sorted({numbers[0] for numbers in ordered})


def test_a_board_is_a_plane_for_each_piece():
    four = game("connect_four")
    state = follow(four.start(), "Drop a disc to c1", "Drop a disc to c2")
    array, rack = state.view(1).array(), four.planes["rack"]
    assert (rack.shape, rack.axes) == ((2, 6, 7), ("value", "row", "column"))
    assert rack.values == ("Player 1's disc", "Player 2's disc")
    assert np.argwhere(rack.of(array)).tolist() == [[0, 0, 2], [1, 1, 2]]
    assert (four.planes["(seat)"].of(array).tolist(), four.planes["(active)"].of(array).tolist()) == ([0, 1], [1, 0])
    assert sum(plane.size for plane in four.planes.values()) == len(array)
    assert rack.of(np.stack([array] * 3)).shape == (3, 2, 6, 7)


def test_the_planes_of_heaps_and_values(write):
    rules = """game "Heaps"
players 2
piece Card(n in 1 to 3)
stack row of Card = [Card(3), Card(1), Card(3)]
value debt = -40
each player:
  private pile hand of Card = [Card(2), Card(2)]
  private value plan in 1 to 3 = 3
play:
  as players: must wait
action wait: say "Waits."
"""
    heaps = Game.load(write(rules))
    array = heaps.start().view(0).array()
    found = {name: plane.of(array).tolist() for name, plane in heaps.planes.items()}
    assert (found["row"], found["row (size)"], found["row (order)"][:4]) == ([1, 0, 2], 3, [3, 1, 3, 0])
    assert found["row (top)"] == [[0, 0, 1], [1, 0, 0], [0, 0, 1], [0, 0, 0]]
    assert (found["hand"], found["hand (size)"]) == ([[0, 2, 0], [0, 0, 0]], [2, 2])
    assert (found["plan"], found["plan (hidden)"], found["debt"]) == ([[0, 0, 1], [0, 0, 0]], [0, 1], -40)


def test_what_is_unpickled_is_equal_and_plays_on():
    bids = game("bids", 3)
    state = follow(bids.start(), str(bids.start().options(0)[1]))
    option = state.options(1)[2]
    copied, twin, view, move = pickle.loads(pickle.dumps((bids, state, state.view(0), option)))
    assert (copied.title, copied.names, twin, view, str(move)) == (
        bids.title,
        bids.names,
        state,
        state.view(0),
        str(option),
    )
    assert twin.apply(move) == state.apply(option)
    assert pickle.loads(pickle.dumps(state)).game is copied.compiled
    assert copy.deepcopy(state.view(0)).game is bids.compiled


def test_a_pickle_opens_in_another_process_without_its_files(write, tmp_path):
    path = write('variant "Short" of pig\nreplace setting goal in 1 to 9 = 5\n')
    short = Game.load(path, settings={"goal": 7}, names=["Ann", "Bo", "Cy"])
    state = list(random_states(short, 1))[3]
    path.unlink()
    code = (
        "import pickle, sys; game, state = pickle.load(sys.stdin.buffer); print(game.settings, game.names, hash(state))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps((short, state)), capture_output=True, cwd=tmp_path
    )
    assert done.stdout.decode().strip() == f"{short.settings} {short.names} {hash(state)}", done.stderr


def test_a_pickled_view_holds_no_secret():
    kuhn = game("kuhn_poker")
    one, other = (follow(kuhn.start(), "jack", card) for card in ("queen", "king"))
    assert pickle.dumps(one.view(0)) == pickle.dumps(other.view(0))
    assert pickle.dumps(one.view(1)) != pickle.dumps(other.view(1))


def test_a_game_with_its_tests_compiled_in_does_not_pickle():
    plain = game("kuhn_poker").compiled
    with pytest.raises(UsageError, match="Game.load"):
        pickle.dumps(CompiledGame(plain.files, plain.model, testing=True))


def test_playing_imports_none_of_this():
    code = "import sys, gdl.cli.commands.play, gdl.interpreter as i; i.Game.load('pig').start().view(0); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-P", "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert [name for name in loaded if name.endswith(("environments", "numbering", "planes"))] == []
