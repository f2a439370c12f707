"""Searches for leaks. Two games that differ only in what the first seat may not know must look the same to it.

`secret_games.py` generates the rule files. Set GDL_LEAK_FILES for a longer search, which is not seeded.
"""

import os
import random
import re
import textwrap

import pytest
from hypothesis import given, settings
from language.secret_games import PLACES, SHOWING_PARTS, loaded, rule_files
from support import ROOT

from gdl import builtins
from gdl.checker.functions import NAMES as FUNCTIONS
from gdl.interpreter import Option
from gdl.interpreter.bots.inference.particle_filter import Memory
from gdl.interpreter.bots.sampling import sample
from gdl.interpreter.runtime.match import Match, by_chance
from gdl.interpreter.runtime.records import Seat
from gdl.interpreter.runtime.refusals import refusals
from gdl.interpreter.runtime.rehearsals import of_options, of_refused

FILES = int(os.environ.get("GDL_LEAK_FILES", 0))
SEARCH = settings(max_examples=FILES or 30, derandomize=not FILES, report_multiple_bugs=False)

NO_PART_OF_PLAY = "about adds because chance choose earlier example expect intended knows look refuse said start"
NO_PART_OF_PLAY += " always sometimes"
ONLY_ACROSS_FILES = "variant use change replace copies"


def playing(game, seed):
    """The match before each move and at its end. The seed decides only the secrets."""
    openly, secretly = random.Random(0), random.Random(seed)
    match = Match(game, [Seat(name) for name in game.names], 0)
    while not (match.fault or (state := match.state).is_over):
        yield match
        if state.is_chance:
            match.play(by_chance(state, openly if state.span.whole_line.endswith("# open") else secretly))
        else:
            rng = openly if state.to_move[0] == 0 else secretly
            match.play(rng.choice(state.options(state.to_move[0])), texts=[f"Typed {rng.random()}"])
    yield match


def witnessed(game, seed):
    """All that the first seat gets from one game. It cannot count rolls, and the end of a game tells every score."""
    told = 0
    for match in playing(game, seed):
        for entry in match.entries[told:]:
            yield from game.wording.story(entry.events, 1)
        told, state = len(match.entries), match.state
        if match.fault:
            yield re.sub(r"\S*game.gdl", "", str(match.fault))
        elif not (state.is_chance or state.is_over):
            yield state.view(0), state.view(), state.view(0).array().tobytes()
            yield [str(state.view(0).look(name, seat)) for name in ("pad", "laid") for seat in range(3)]
        if 0 in state.to_move and not match.fault:
            options: list[Option] = state.options(0)
            yield options, [(option.parts_by_name, option.numbers) for option in options], state.mask(0).tobytes()
            yield [each.reason for each in refusals(state, 0)]
            yield [(each.notes, each.reason) for each in (*of_options(state, 0), *of_refused(state, 0))]
            yield sample(state, 0, random.Random(0), trial=0)  # all that a hint or a bot is given


@SEARCH
@given(rule_files())
def test_games_that_differ_only_in_secrets_look_the_same(text):
    game = loaded(text).compiled
    first, *twins = (list(witnessed(game, secrets)) for secrets in range(4))
    assert sum(" sees " in each for each in first if isinstance(each, str)) == text.count("must look_")
    for twin in twins:
        assert twin == first


def remembered(game, seed):
    """The first seat's history and samples at each of its choices."""
    memory = Memory(game, 0, size=2)
    for match in playing(game, seed):
        if (state := match.state).to_move == (0,) and not match.fault:
            deal = memory.sampler(match.history(0), state, random.Random(0))
            guesses = [deal() for _ in range(3)]
            assert all(guess.view(0) == state.view(0) for guess in guesses)
            yield match.history(0), guesses


@settings(SEARCH, max_examples=FILES // 6 or 5)
@given(rule_files())
def test_games_that_differ_only_in_secrets_are_remembered_alike(text):
    game = loaded(text).compiled
    first, twin = (list(remembered(game, secrets)) for secrets in range(2))
    assert len(first) >= text.count("must look_")
    assert twin == first


def test_the_comparison_sees_a_secret_that_is_told():
    game = loaded(
        f"{PLACES}play:\n  if small is 1: do show_all\n  pick x in [1 to 3]\n  set key = x\n  show key\n"
    ).compiled
    assert len({tuple(witnessed(game, secrets)) for secrets in range(4)}) > 1


def after_showing_parts(lines):
    """A game that runs these lines with a secret `x`, once parts of some face-down pieces are shown."""
    opening = f"if small is 1: do show_all\nas players: add Man(1) to my land[9, 2]\n{SHOWING_PARTS}"
    body = textwrap.indent(f"roll my cup\nlet x = my cup\n{lines}", "  ")
    play = textwrap.indent(f"{opening}\nas players[2]:\n{body}\nas players[1]: must idle", "  ")
    return loaded(f"{PLACES}play:\n{play}\n").compiled


@pytest.mark.parametrize(
    "lines",
    [
        "move my reserve[x] to my laid",
        "set crypt[x]'s worn = true",
        "if x is 1: set crypt[1]'s worn = true\nelse: set crypt's top's worn = true",
    ],
)
def test_shown_parts_do_not_tell_which_piece_was_secretly_taken_or_changed(lines):
    game = after_showing_parts(lines)
    first, *twins = (list(witnessed(game, secrets)) for secrets in range(6))
    assert all(twin == first for twin in twins)


@pytest.mark.parametrize(
    ("line", "cells"),
    [("set crypt[x]'s cracks = 2", [0, 1, 2]), ("set crypt[2]'s worn = x is 1", [0, 2]), ("remove crypt[1]", [0, 1])],
)
def test_a_shown_part_stays_shown_where_all_can_tell_that_it_has_not_changed(line, cells):
    game = after_showing_parts(line)
    *_, match = playing(game, 0)
    crypt = next(each for each in game.model.components if each.name == "crypt")
    assert list(match.state.view(0).told_parts(crypt, 0)) == cells


def test_every_word_of_the_language_is_generated():
    grammar = re.sub("//.*", "", (ROOT / "gdl" / "syntax" / "grammar.lark").read_text(encoding="utf-8"))
    words = {*re.findall(r'"([a-z]+)"', grammar), *FUNCTIONS, *builtins.ATTRIBUTES, *builtins.NAMES}
    missing = words - {*NO_PART_OF_PLAY.split(), *ONLY_ACROSS_FILES.split()}

    @settings(max_examples=1200)
    @given(rule_files())
    def strike_off(text):
        missing.difference_update(re.findall(r"\w+", re.sub(r'".*?"|#.*', " ", text)))

    strike_off()
    assert sorted(missing) == []
