"""The sensible bot in bulk: that it tries, what it is told not to do, and that it sees no secret."""

import functools
import random

import numpy as np
import pytest
from attrs import evolve
from support import bundled, follow, load, random_states

from gdl.diagnostics import UsageError
from gdl.interpreter.bots import search, self_play, sensible, tuning, tuning_cache
from gdl.interpreter.bots.bulk_play import EngineWithBots, bot_play_for
from gdl.interpreter.bots.factory import KernelFactory, Rollout, factory_for
from gdl.interpreter.bots.measures import Role
from gdl.interpreter.bots.reference_backend import ReferenceEvaluator
from gdl.interpreter.bots.registry import Player
from gdl.interpreter.bots.sampling import sample
from gdl.interpreter.bots.soft_conditions import CERTAIN
from gdl.interpreter.engines.arrays import blank_ints, ints
from gdl.interpreter.engines.protocol import SCORES, STATUS, TURNS, WINNERS, Job, Policy, Status, Stop
from gdl.interpreter.engines.traces import apply_answer

HIGHEST = "shared win top after turn when turn_number is 6 and my score is max(players' score)"
CLIMB = """game "Climb"
format 2
players 2
die dice = 1 to 2
each player:
  value height = 0
  value leaps = 0
turn:
  roll dice
  if my height < 9: may creep, leap
  else: must leap
action creep: set my height = my height + dice
action leap:
  set my height = my height + dice + 2
  set my leaps = my leaps + 1
win top when my height >= 10
score = my leaps
"""


@pytest.fixture(scope="module")
def climb(tmp_path_factory):
    (path := tmp_path_factory.mktemp("climb") / "climb.gdl").write_text(CLIMB)
    return load(path)


@pytest.fixture(params=["native", "reference"])
def engine(request, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", request.param)
    return EngineWithBots


def job(games, **policy):
    return Job(1, range(games), 500, Policy(**policy))


def wins(rows, seats):
    return (rows[:, WINNERS] >> seats & 1).mean()


def test_it_beats_random_play_from_either_seat(climb, engine):
    rows = engine(climb).play(job(60, sensible=1, rotates=True)).rows
    assert wins(rows, np.arange(60) % 2) > 0.8
    assert wins(engine(climb).play(job(60, sensible=2)).rows, 1) > 0.7


@pytest.mark.native
def test_it_wins_switch_house_with_no_steering():
    game = bundled("switch_house")
    assert game.model.bot_score is None
    assert wins(EngineWithBots(game).play(job(1500, sensible=1, rotates=True)).rows, np.arange(1500) % 3) > 0.85


def test_its_promise_is_four_to_the_power_of_the_squares_filled():
    game = bundled("switch_house")
    rows = [range(start, start + 5) for start in range(0, 25, 5)]
    lines = [*rows, *zip(*rows, strict=True), range(0, 25, 6), range(4, 21, 4), [0, 4, 12, 20, 24]]
    evaluator = factory_for(game, native=False).backend.evaluator()
    for state in list(random_states(game, 2))[200::40]:
        filled = [piece is not None for piece in state.view(2).look("house").values()]
        evaluator.read(ints(state.snapshot.slots))
        assert evaluator.readings[-1] * 4**5 / CERTAIN == sum(4 ** sum(filled[at] for at in line) for line in lines)


@pytest.mark.parametrize("sensible", [0, 3])
def test_a_forbidden_action_is_taken_only_for_want_of_another(climb, engine, sensible):
    rows = engine(climb).play(job(30, sensible=sensible, restricted=2, forbidden="leap")).rows
    assert set(rows[:, SCORES + 1]) <= {0, 1}
    assert rows[:, SCORES].max() >= 3
    both = engine(climb).play(job(30, sensible=sensible, restricted=3, forbidden="leap")).rows
    assert (set(both[:, STATUS]), both[:, SCORES:].max()) == ({Status.FINISHED}, 1)


def test_declining_can_be_forbidden_and_a_wrong_name_is_refused(climb):
    rows = EngineWithBots(climb).play(job(200, restricted=3, forbidden="decline")).rows
    assert rows[:, TURNS].max() <= 19 < EngineWithBots(climb).play(job(2000)).rows[:, TURNS].max()
    with pytest.raises(UsageError, match=r"no action called `lep`.*leap"):
        EngineWithBots(climb).play(job(1, restricted=1, forbidden="lep"))


def test_a_game_is_the_same_in_any_batch_and_in_its_trace(climb, engine):
    whole = job(12, sensible=1, rotates=True)
    rows = engine(climb).play(whole).rows
    assert (engine(climb).play(evolve(whole, games=range(5, 12))).rows == rows[5:]).all()
    for number, row in enumerate(rows):
        state = functools.reduce(
            lambda state, answer: apply_answer(state, answer)[0], engine(climb).trace(whole, number), climb.start()
        )
        assert (1 << state.result.winners[0], state.result.scores) == (row[WINNERS], tuple(row[SCORES:]))


def test_a_watched_game_is_the_one_that_is_played_in_bulk(climb):
    play = bot_play_for(climb, job(40, sensible=3))
    foreseen = []
    for number, row in enumerate(play.batch().rows):
        status = play.begin(number)
        while status == Status.PAUSED:
            chances = play.chances()
            status = play.take(play.choose())
        assert (status, play.turns, play.slots[climb.layout.winners]) == (row[STATUS], row[TURNS], row[WINNERS])
        foreseen.append(chances[row[WINNERS] - 1])
    assert np.mean(foreseen) > 0.6


def test_a_bot_score_steers_it_even_toward_losing(write):
    game = load(write(CLIMB + "bot score = -my height\n"))
    rows = EngineWithBots(game).play(Job(1, range(100), 500, Policy(sensible=1))).rows
    assert wins(rows, 0) < 0.05
    state = follow(game.start(), "2")
    assert str(Player("sensible").decide(state, 0, random.Random(1))) == "Decline"


@pytest.mark.native
def test_a_bot_whose_measures_mislead_it_falls_back_on_the_score(write, monkeypatch):
    game = load(write(CLIMB.replace("win top when my height >= 10", HIGHEST)))

    def backward(_tuner, by_rules, _positions):
        weights = [0.0] * len(by_rules.win_weights)
        at = 1 + factory.measures.common + factory.measures.own.index(Role.SCORE)
        weights[at] = weights[at + factory.width] = -1.0
        return evolve(by_rules, win_weights=tuple(weights))

    factory = KernelFactory(game, native=True)
    monkeypatch.setattr(tuning._Tuner, "_learned", backward)
    monkeypatch.setattr(tuning._Tuner, "beats", lambda *_: False)
    rows = blank_ints(400 * (SCORES + 2))
    factory.games(Job(1, range(0), 100, Policy(sensible=1)), tuning.tune(factory)).play(0, 400, 0, rows)
    assert np.mean(np.reshape(rows, (400, -1))[:, WINNERS] & 1) > 0.9


ORCHARD = """game "Orchard"
players 2
piece Seed(name) from ["acorn"], ["pip"], ["stone"], ["weed"] called "{name}"
die dice = 1 to 6
each player:
  pile garden of Seed
  value fruit = 0
play:
  take turns until turn_number is 12
  as players:
    roll dice
    set my fruit = dice + 2 * count(each seed in my garden where seed is Seed["stone"])
turn: must plant
action plant(seed in Seed): add seed to my garden
shared win most after play when my fruit is max(players' fruit)
"""


@pytest.mark.native
def test_it_learns_which_card_pays_later(write):
    game = load(write(ORCHARD))
    factory = factory_for(game, native=True)
    odds = tuning._Tuner(factory)._learned_odds(factory.untuned, is_stuck=False)
    assert (
        game.wording.name(game.decision(2).parts[0][0].type, int(odds[list(factory.topics.cards)].argmax())) == "stone"
    )
    assert wins(EngineWithBots(game).play(job(400, sensible=1)).rows, 0) > 0.95


def test_a_bot_with_odds_picks_by_them_at_a_table(write, monkeypatch):
    game = load(write(ORCHARD))
    factory = factory_for(game, native=False)
    odds = [1e6 if topic == factory.topics.cards[2] else 1.0 for topic in range(factory.topics.count)]
    learned = evolve(factory.untuned, rollout=Rollout(0), odds=tuple(odds))
    monkeypatch.setattr(sensible, "prepared", lambda *_: (factory, learned))
    assert {sensible.best_option(game.start, 0, random.Random(seed)) for seed in range(20)} == {2}


@pytest.mark.native
def test_a_search_plays_on_by_the_odds_and_overrules_only_those_that_are_close(write, monkeypatch):
    game = load(write(ORCHARD))
    factory = factory_for(game, native=True)

    def choice(odds_of_stone):
        odds = [odds_of_stone if topic == factory.topics.cards[2] else 1.0 for topic in range(factory.topics.count)]
        learned = evolve(factory.untuned, rollout=Rollout(0), odds=tuple(odds), turn_cost=100)
        monkeypatch.setattr(search, "prepared", lambda *_: (factory, learned))
        return search.best_option(game.start, 0, random.Random(1), search.Effort(1000))

    assert choice(0.2) == 2 and choice(0.001) != 2


@pytest.mark.native
def test_a_table_that_always_loses_at_random_learns_to_get_somewhere(write):
    game = load(
        write("""game "Tightrope"
players 2
value steps = 0
value has_fallen = false
turn: must edge, leap, spin, wave
action edge: set steps = steps + 1
action leap: set has_fallen = true
action spin: set has_fallen = true
action wave: set has_fallen = true
end fallen "You fall." after turn when has_fallen and remainder(turn_number, 3) is 0
shared win across after turn when turn_number is 12 and not has_fallen
""")
    )
    assert wins(EngineWithBots(game).play(job(200)).rows, 0) == 0
    assert wins(EngineWithBots(game).play(job(200, sensible=3)).rows, 0) > 0.5


@pytest.mark.native
def test_a_table_that_cannot_win_does_not_learn_to_stall(write):
    game = load(
        write("""game "Hopeless"
players 2
value steps = 0
turn: must wait, go
action wait: say "Wait."
action go: set steps = steps + 1
end done when steps is 4
win never when steps is 5
""")
    )
    assert EngineWithBots(game).play(job(100, sensible=3)).rows[:, TURNS].mean() < 12


def test_it_sees_how_many_moves_it_leaves_a_rival(write):
    game = load(
        write("""game "Penned"
players 2
piece Wall
board field of Wall = grid 7 by 7
each player:
  token pawn on field = field[4, 6 * my seat - 5]
rule reach = each square in my pawn's neighbors where square is empty and square is not in players' pawn
turn:
  must walk
  must build
  otherwise: say "There is no room for a wall."
action walk(square in my reach): move my pawn to square
action build(square in field):
  needs square is empty and square is not in players' pawn
  add Wall to square
rule mobile = can(walk)
win last after turn when me is active and not my left's mobile
""")
    )
    measures = factory_for(game, native=False).measures
    evaluator = ReferenceEvaluator(game, measures)
    evaluator.read(ints(game.start().snapshot.slots))
    assert evaluator.readings[measures.common + 1 + measures.own.index(Role.DISTANCE)] == 5


def test_bots_that_would_go_round_in_circles_still_finish(write):
    game = load(
        write("""game "Stall"
format 2
players 2
value sticks = 3
turn:
  repeat: must wait, take
action wait: say "Waiting."
action take:
  set sticks = sticks - 1
  end turn
end gone when sticks is 0
each player:
  value calm = 0
after take: set my calm = my calm - 1
bot score = my calm
""")
    )
    assert set(EngineWithBots(game).play(job(5, sensible=3)).rows[:, STATUS]) == {Status.FINISHED}


@pytest.mark.parametrize("native", [False, True])
def test_a_measure_that_fails_reads_as_nothing(write, native):
    game = load(write(CLIMB + "bot score = 14 / my height\n"))
    evaluator = factory_for(game, native).backend.evaluator()
    evaluator.read(ints(follow(game.start(), "2", "Creep").snapshot.slots))
    assert evaluator.readings.tolist() == [0, 7, 0, 0, 0, 0]  # for each seat: its team, its bot score and its promise


def test_tuning_is_repeatable_and_a_damaged_cache_is_made_anew(climb, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(self_play, "_MOST_GAMES", 20)
    first = tuning_cache.tuning_for(KernelFactory(climb, native=False))
    [path] = (tmp_path / "bots").iterdir()
    kept = path.read_bytes()
    path.write_bytes(kept.replace(b"1", b"2"))
    assert (
        tuning_cache.tuning_for(KernelFactory(climb, native=False))
        == first
        == tuning.tune(KernelFactory(climb, native=False))
    )
    assert path.read_bytes() == kept
    monkeypatch.setattr("gdl.interpreter.bots.tuning.tune", None)
    assert tuning_cache.tuning_for(KernelFactory(climb, native=False)) == first


# Secrets

GUESS = """game "Guess"
format 2
players 2
value right = false
each player:
  value said = 0
{}
action guess(number in 1 to 2): set my said = number
win guessed after play when me is players[2] and right
"""
ASK = "  as players[2]: must guess\n"
SECRETS = {
    "a hidden die": "hidden die coin = 1 to 2\nplay:\n  roll coin\n{show}"
    + ASK
    + "  set right = coin is players[2]'s said",
    "a later roll": "die coin = 1 to 2\nplay:\n" + ASK + "  roll coin\n  set right = coin is players[2]'s said",
    "a rival's card": """piece Card(number in 1 to 2)
deck cards of Card = all
each player:
  private pile hand of Card
play:
  draw from cards to players[1]'s hand
"""
    + ASK
    + "  set right = Card(players[2]'s said) is in players[1]'s hand",
    "a name for a secret": """hidden die coin = 1 to 2
play:
  roll coin
  let before = coin
  roll coin
"""
    + ASK
    + "  set right = before is players[2]'s said",
    "a secret branch": """hidden die coin = 1 to 2
play:
  roll coin
  if coin is 1:
    as players[2]: must guess
    set right = players[2]'s said is 1
  else:
    as players[2]: must guess
    set right = players[2]'s said is 2""",
    "a sealed answer": "play:\n  as players at once: must guess\n  set right = players[1]'s said is players[2]'s said",
}


def right_guesses(game, native):
    """The share, for a bot that plays each option out to the end."""
    factory, rows = factory_for(game, native), blank_ints(150 * (SCORES + 2))
    farsighted = evolve(factory.untuned, rollout=Rollout(1, Stop.NEVER, 5))
    factory.games(job(150, sensible=2), farsighted).play(0, 150, 0, rows)
    return wins(np.reshape(rows, (150, -1)), 1)


@pytest.mark.parametrize("native", [False, True])
@pytest.mark.parametrize("secret", SECRETS)
def test_it_guesses_a_secret_no_better_than_chance(write, secret, native):
    assert 0.35 < right_guesses(load(write(GUESS.format(SECRETS[secret].format(show="")))), native) < 0.65


def test_but_it_uses_one_that_it_is_shown(write):
    shown = SECRETS["a hidden die"].format(show="  show coin to players[2]\n")
    assert right_guesses(load(write(GUESS.format(shown))), native=False) == 1


def thoughts(game, start, answers=(), native=False):
    """All that goes into the next choice, in a few games: the deal, and what each option was worth in it."""
    factory = factory_for(game, native)
    games = factory.games(Job(1, range(0), 500, Policy(sensible=game.everyone), start), factory.untuned)
    found = []
    for number in range(2):
        games.begin(number)
        for answer in answers:
            games.take(answer)
        found.append((games.choose(), games.chosen.world.tolist(), games.chosen.totals.tolist()))
    assert found[0][1] != found[1][1]
    return found


def choices_in(game):
    """Some from one game, outside sealed blocks."""
    states = (state for state in random_states(game, 3) if state.to_move and not state.branches)
    return [state for state in states if 1 < len(state.encodings(state.to_move[0])) < 95][3:30:9]


@pytest.mark.parametrize("name", ["hearts", "liars_dice", "battleship"])
def test_states_that_differ_only_in_secrets_give_the_same_thoughts(name):
    game = bundled(name)
    pairs = [(state, sample(state, state.to_move[0], random.Random(1), trial=0)) for state in choices_in(game)]
    assert any(state != other for state, other in pairs)
    for state, other in pairs:
        assert thoughts(game, state) == thoughts(game, other)
        choose = functools.partial(Player("sensible").decide, seat=state.to_move[0], brief=True)
        assert str(choose(state, rng=random.Random(2))) == str(choose(other, rng=random.Random(2)))


@pytest.mark.parametrize("native", [False, True])
def test_earlier_sealed_answers_leave_no_trace(native):
    game = bundled("race_to_the_top")
    start = next(state for state in random_states(game, 1) if state.branches)
    assert thoughts(game, start, [0, 0], native) == thoughts(game, start, [1, 0], native)


@pytest.mark.native
def test_compiled_kernels_think_just_as_python_does():
    game = bundled("hearts")
    for state in choices_in(game):
        assert thoughts(game, state, native=True) == thoughts(game, state, native=False)
