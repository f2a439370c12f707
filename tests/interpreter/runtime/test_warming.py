"""A program that steps states goes over to compiled code without waiting for it, and sees no difference."""

import pickle
import threading

import pytest

from gdl.interpreter import Game, UsageError
from gdl.interpreter.runtime import warming

pytest.importorskip("llvmlite")


@pytest.fixture
def game(monkeypatch):
    monkeypatch.delenv("GDL_ENGINE", raising=False)
    return Game.load("pig")


def wait_for_the_compiler():
    for thread in threading.enumerate():
        if thread.name == "gdl compiler":
            thread.join()


def first_move(state):
    return state.outcomes()[-1][0] if state.is_chance else state.options(state.to_move[0])[0]


def test_compiling_begins_only_once_steps_have_taken_some_time(game, monkeypatch):
    monkeypatch.setattr(warming, "WORTH_COMPILING", 1000)
    start = game.start()
    slowly = start.apply(first_move(start))
    wait_for_the_compiler()
    assert game.compiled.warming.native is None
    game.compiled.warming.note(1000)
    wait_for_the_compiler()
    assert game.compiled.warming.native and start.apply(first_move(start)) == slowly


def test_compiled_states_pickle_and_refuse_the_moves_of_other_states(game):
    game.compiled.warming.compile()
    state = game.start()
    states = [state := state.apply(first_move(state)) for _ in range(4)]
    choice, chance = (next(each for each in states if each.is_chance is wanted) for wanted in (False, True))
    twin, option = pickle.loads(pickle.dumps((choice, first_move(choice))))
    assert twin == choice and choice.apply(option) == twin.apply(option)
    for state, move in ((chance, first_move(choice)), (choice, first_move(chance))):
        with pytest.raises(UsageError, match="is not a move from this state"):
            state.apply(move)
