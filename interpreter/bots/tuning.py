"""Sharpens the sensible bot for one game by seeded self-play.

1. Random games show how long a game is, which way the score is good, and what the secrets tend to be.
2. Games among bots that try each option once give the positions to which the judge's weights are fitted.
3. Where cards are chosen, quick games teach the odds with which to pick each one.
4. Matches decide between the fitted weights and the rules' own, whether a slower rollout is worth its time, and whether the
   cards' odds do better still.
5. The result plays against random bots. If its measures mislead it, a simpler bot takes its place.

No clock is read. Effort is estimated from counts, in units of about a nanosecond, so the result is the same anywhere.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator

import numpy as np
from attrs import evolve, frozen

from ..engines.arrays import blank_floats, blank_ints, ints
from ..engines.protocol import (
    SCORES,
    STATUS,
    TURNS,
    WINNERS,
    Job,
    Matrix,
    Policy,
    Purpose,
    Setup,
    Status,
    Stop,
    row_slots,
    win_shares,
)
from ..engines.reference import ReferenceRunner
from . import fitting
from .dealers import pools_of
from .factory import AT_RANDOM, GLANCE, USUAL_SCALE, KernelFactory, Rollout, Tuning
from .fitting import Array, Positions, rounded
from .kernels.choosing import MOST_TRIALS
from .kernels.dealing import POOL
from .kernels.games import Games
from .measures import Role

_STAGE = 300_000_000  # the effort that one series of games may take, which is called a stage
_SLOWDOWN = 1_000  # how many times slower the reference engine is
_MOST_GAMES = 1_000  # the most games in a series
_RARE_WINS = 8  # if fewer than one random game in this many is won, a series may have this many times the games
_ENOUGH_GAMES = 100  # a series to learn from runs past one stage until it has this many games
_MOST_STAGES = 4  # the most stages that such a series, or a close match, may take
_FEWEST_GAMES = 16  # the fewest games from which anything is concluded
_KEPT = 6  # how many positions are kept from each game
_EXPLORATION = 0.15  # how often a bot chooses at random in the games that it learns from
_DEAREST_GAME = 12_000_000  # the most effort that a rollout may cost one seat in one game
_DEAREST_MEASURES = 5_000  # caps the measures' cost, since a higher bound comes from loops that seldom run long
_TRIES = 8
_SURE = 2.0  # standard errors by which a challenger must be ahead
_WORTH_IT = 0.3  # a slower challenger must also lead by this many standard deviations, divided by the players
_GOOD_ENOUGH = 0.9  # a bot that gets this much against random play, where a win is 1, is not misled
_LOOKS = 200  # a kind of choice is blind if its options never differed in this many looks
_LEANING_ROUNDS, _LEANING_SHARE = 10, 0.4  # rounds of learning the cards' odds, and the share of a stage for each
_MOST_LOG = 12.0  # of a topic's odds
_LEANING = 0.002  # what the logarithm of those odds is worth beside a judge's values, where a win is 1
_SCORE_IN_LEARNING = 0.5  # what a standard deviation of the score is worth there, since it says more than a bare win
_RARELY = 0.03  # a series is flat if fewer than this share of its games had an unusual result
_SAMPLED_MOVES = 60  # how many moves are played on the reference interpreter, to learn what a move costs
_SAMPLED_WORK = 2_000_000
_LONG_LOOPS = 2_000
_WORK_PER_UNIT = 8  # how much of the reference interpreter's work makes one unit of effort


@frozen(eq=False)
class _Series:
    games: Games
    rows: Matrix
    values: Array  # by game and seat
    positions: Positions
    choices: int
    surplus: Array  # by game, seat and topic, if the bots picked by their odds

    @property
    def count(self) -> int:
        return len(self.rows)

    @property
    def is_flat(self) -> bool:
        """Whether hardly any game was won, or had another score than the usual one."""
        return bool(
            (self.values != np.median(self.values)).any(axis=1).mean() < _RARELY and not self.rows[:, WINNERS].all()
        )

    def in_turn(self) -> Array:
        """Return each game's value to the one seat that was chosen, which moves round from game to game."""
        games = np.arange(self.count)
        return np.asarray(self.values[games, games % self.values.shape[1]])


def _damped(cost: int) -> int:
    """Scale down a high cost. It comes from long loops, which machine code vectorizes or leaves early."""
    return 1 + min(cost, math.isqrt(cost * _LONG_LOOPS))


def _by_odds(tuning: Tuning, logs: Array) -> Tuning:
    """Return a bot that tries no option, and picks by the odds that have these logarithms."""
    return evolve(tuning, rollout=AT_RANDOM, odds=tuple(rounded(math.exp(each)) for each in logs.tolist()))


def tune(factory: KernelFactory) -> Tuning:
    if not factory.kinds:
        return factory.untuned
    return _Tuner(factory).tune()


class _Tuner:
    def __init__(self, factory: KernelFactory) -> None:
        self.factory, self.game, self.players = factory, factory.game, factory.game.players
        self.is_steered = self.game.model.bot_score is not None
        self.stage = _STAGE if factory.backend.is_native else _STAGE // _SLOWDOWN
        self.turn_limit, self.most_games, self.seed = self.game.model.turn_limit, _MOST_GAMES, 0
        self.is_cooperative = False  # all win or none do, so it is the whole table that counts
        size = len(self.game.program.start)
        listing_cost, turn_cost = self._costs()
        move_cost, self.turn_cost = _damped(listing_cost), _damped(turn_cost)
        self.choice_cost = min(listing_cost, 2 * move_cost) + size + 100
        judging = min(factory.measures.work // 4, _DEAREST_MEASURES)
        dealing = size // (4 if self.game.keeps_secrets else 16)
        self.trial_cost = move_cost // 2 + judging + dealing + 100

    def _costs(self) -> tuple[int, int]:
        """Return the cost of a choice and the cost of a turn, measured over the start of one random game."""
        runner = ReferenceRunner(self.game, Setup(0, Purpose.GAME))
        runner.restart(ints(self.game.program.start), 0)
        runner.limit_turns(_SAMPLED_MOVES)
        status, choices = runner.walk(Stop.CHOICES), 0
        setup = runner.work
        while status == Status.PAUSED and choices < _SAMPLED_MOVES and runner.work - setup < _SAMPLED_WORK:
            choices += 1
            width = self.game.program.choice(runner.slots[0]).answer.size
            status = runner.take(runner.rows[choices * 7919 % runner.count() * width :][:width], Stop.CHOICES)
        work = (runner.work - setup) // _WORK_PER_UNIT
        return work // max(choices, 1), work // max(runner.turns(), 1)

    def tune(self) -> Tuning:
        at_random = self._play(evolve(self.factory.untuned, rollout=AT_RANDOM), is_practice=True)
        self.is_cooperative = bool(np.isin(at_random.rows[:, WINNERS], (0, self.game.everyone)).all())
        by_rules = self._basics(self.factory.untuned, at_random)
        self.turn_limit = min(self.turn_limit, by_rules.long_game)
        if 0 < _RARE_WINS * np.count_nonzero(at_random.rows[:, WINNERS]) < at_random.count:
            self.most_games *= _RARE_WINS
        practice = self._play(by_rules, is_practice=True)
        best = evolve(by_rules, turn_cost=self.turn_cost, glance_cost=self._glance_cost(practice))
        if practice.count < _FEWEST_GAMES:
            return best
        if self.is_steered:
            best = self._scaled(best, practice.positions)
        else:
            best = self._learned(best, at_random.positions + practice.positions)
        own_play = self._play(best)
        has_aim = self.game.model.score is not None or self.game.lowered.can_be_won
        is_stuck = has_aim and at_random.is_flat and own_play.is_flat
        logs = None if self.is_steered else self._learned_odds(best, is_stuck)
        if logs is not None and self._plainly_wins(by_odds := _by_odds(best, logs), best):
            return by_odds
        best, own_play = self._best_rollout(best, own_play)
        chooser = own_play.games.chosen
        blind = [kind for kind, looks in enumerate(chooser.looked) if looks >= _LOOKS and not chooser.mattered[kind]]
        best = evolve(best, blind=tuple(blind))
        if self.is_steered:
            return best
        held = self._held_to_random(best, own_play)
        if logs is None:
            return held
        return self._with_leanings(held, own_play if held is best else self._play(held), logs, is_stuck)

    def _plainly_wins(self, challenger: Tuning, holder: Tuning) -> bool:
        """Whether the challenger nearly always beats both random bots and the holder, so that no more need be tried."""
        rivals = () if self.is_cooperative else (evolve(holder, rollout=AT_RANDOM), holder)
        return bool(rivals) and all(self._play(challenger, each).in_turn().mean() >= _GOOD_ENOUGH for each in rivals)

    def _with_leanings(self, best: Tuning, own_play: _Series, logs: Array, is_stuck: bool) -> Tuning:
        """Return a bot that goes by the cards' odds, alone or beside its judge, if one clearly beats this bot."""
        by_odds = _by_odds(best, logs)
        if self._beats(by_odds, best, own_play, 0.0 if is_stuck else 2 * _WORTH_IT):
            return by_odds
        leaning = evolve(best, worths=tuple(rounded(_LEANING * each) for each in logs.tolist()))
        return leaning if best.rollout.tries and self._beats(leaning, best, own_play, _WORTH_IT) else best

    def _learned_odds(self, tuning: Tuning, is_stuck: bool) -> Array | None:
        """Return the logarithm of each topic's odds, from rounds of quick games in which no option is tried.

        Return None if cards are too seldom chosen to matter, unless the bots are stuck without the odds of the actions.
        """
        topics = self.factory.topics
        logs, step, boldness = np.zeros(topics.count), np.zeros(topics.count), 1.0
        for _ in range(_LEANING_ROUNDS if topics.cards or is_stuck else 0):
            series = self._play(_by_odds(tuning, logs), share=_LEANING_SHARE)
            card_picks = series.surplus[:, :, topics.cards].var(axis=0).sum(axis=1).mean()
            if series.count < _FEWEST_GAMES or not (is_stuck or card_picks >= 1):
                break
            scores = series.rows[:, SCORES : SCORES + self.players]
            results = series.values + _SCORE_IN_LEARNING * tuning.score_scale * scores
            if not self.is_cooperative:
                results = results - results.mean(axis=1, keepdims=True)
            elif series.is_flat:  # nobody gets anywhere yet, so the table learns first to last longer
                lasted = series.rows[:, TURNS] * (series.rows[:, STATUS] == Status.FINISHED)  # stalling gains nothing
                results = np.repeat(lasted[:, None], self.players, axis=1).astype(np.float64)
            before, surplus = step, series.surplus.reshape(-1, topics.count)
            step = fitting.step_of_odds(surplus, (results - results.mean(axis=0)).ravel())
            if (surplus @ step) @ (surplus @ before) < 0:  # the last step went too far
                boldness /= 2
            logs = np.clip(logs + boldness * step, -_MOST_LOG, _MOST_LOG)
        return logs if logs.any() else None

    def _held_to_random(self, best: Tuning, own_play: _Series) -> Tuning:
        """Return the tuning, unless a simpler one does surely better against random play."""
        at_random = evolve(best, rollout=AT_RANDOM)

        def results(tuning: Tuning) -> Array:
            if self.is_cooperative or tuning is at_random:
                return np.asarray((own_play if tuning is best else self._play(tuning)).values.mean(axis=1))
            return self._play(tuning, at_random).in_turn()

        held, its_results = best, results(best)
        if its_results.mean() >= _GOOD_ENOUGH:
            return best
        for simpler in (*self._by_score(best), at_random):
            found = results(simpler)
            error = math.sqrt(found.var() / len(found) + its_results.var() / len(its_results))
            if found.mean() - its_results.mean() > _SURE * error:
                held, its_results = simpler, found
        return held

    def _by_score(self, tuning: Tuning) -> Iterator[Tuning]:
        """Yield a bot that only plays for the score, if the game has one."""
        measures = self.factory.measures
        if Role.SCORE in measures.own and tuning.score_scale:
            weights = [0.0] * self.factory.width
            weights[0] = rounded(-tuning.score_mean * tuning.score_scale)
            weights[1 + measures.common + measures.own.index(Role.SCORE)] = tuning.score_scale
            each_seat = tuple(weights) * self.players
            yield evolve(tuning, win_weights=each_seat, score_weights=each_seat, rollout=GLANCE, blind=())

    def _glance_cost(self, series: _Series) -> int:
        return self._effort(series.games, series.choices) // max(int(series.rows[:, TURNS].sum()), series.count)

    def _basics(self, tuning: Tuning, series: _Series) -> Tuning:
        """Return the tuning with what random games show: the pools, a long game, the prize, and the score's scale.

        Whether a high or a low score is good is seen from who won.
        """
        pools = [pool.rows[: min(pool.offered, POOL) * pool.width] for pool in pools_of(series.games.chosen.dealer)]
        tuning = evolve(tuning, pools=tuple(map(tuple, pools)), long_game=3 * int(series.rows[:, TURNS].mean()) + 50)
        tuning = evolve(tuning, is_decisive=bool(2 * np.count_nonzero(series.rows[:, WINNERS]) > series.count))
        rows = series.rows[series.rows[:, STATUS] == Status.FINISHED]
        shares = win_shares(rows[:, WINNERS], self.players)
        scores = rows[:, SCORES : SCORES + self.players].astype(np.float64)
        if (won := shares.any(axis=1)).any():
            sharing = np.count_nonzero(shares[won], axis=1)
            tuning = evolve(tuning, prize=rounded((0.5 * sharing + 0.5).mean()))
        if self.game.model.score and not won.any():  # a score that never varied at random may yet be raised
            tuning = evolve(tuning, score_scale=USUAL_SCALE)
        if len(rows) and scores.std():
            trend = ((shares - shares.mean()) * (scores - scores.mean())).mean()
            scale = (-1 if trend < -1e-9 else 1) / scores.std()
            tuning = evolve(tuning, score_mean=rounded(scores.mean()), score_scale=rounded(scale))
        return tuning

    def _scaled(self, tuning: Tuning, positions: Positions) -> Tuning:
        """Return the tuning for rules with a `bot score`. Bots always follow it, so only its scale is learned."""
        bot_scores = positions.features[:, :, 1]
        weight = rounded(1 / (bot_scores.std() or 1))
        weights = (rounded(-weight * bot_scores.mean()), weight, 0.0) * self.players
        return evolve(tuning, win_weights=weights, score_weights=weights)

    def _learned(self, by_rules: Tuning, positions: Positions) -> Tuning:
        """Return fitted weights if they beat the rules' own in a match, and otherwise the rules' own, rescaled.

        The match is needed because a measure that goes with winning need not lead to it.
        """
        measures = self.factory.measures
        basis = fitting.every_feature(self.players, measures.common, len(measures.own))

        def fitted(positions: Positions) -> Tuning:
            scores = fitting.fit_scores(positions, basis, by_rules.score_mean, by_rules.score_scale)
            wins = fitting.fit_wins(positions, basis)
            return evolve(by_rules, win_weights=wins, score_weights=scores)

        positions += self._play(fitted(positions), is_practice=True).positions
        learned = fitted(positions)
        scaled = fitting.fit_wins(positions, fitting.in_proportion(by_rules.win_weights, self.players))
        plain = evolve(by_rules, win_weights=scaled)
        says_nothing = not any(scaled[at] for at, weight in enumerate(by_rules.win_weights) if weight)
        return learned if says_nothing or self._beats(learned, plain, self._play(plain), margin=0.0) else plain

    def _best_rollout(self, best: Tuning, own_play: _Series) -> tuple[Tuning, _Series]:
        """Return the tuning with the best rollout that is worth its time, and some of its games against itself."""
        trials = own_play.games.chosen.trials / own_play.count / self.players
        length = own_play.rows[:, TURNS].mean()
        rollouts = [Rollout(_TRIES, Stop.CHOICES), Rollout(_TRIES, Stop.NEVER, self.players - 1)]
        if self.factory.is_certain:
            del rollouts[0]
        if not self.is_steered:
            rollouts.append(Rollout(2 * _TRIES, Stop.NEVER, self.turn_limit))
        for rollout in rollouts if trials else []:
            cost = trials * (self.trial_cost + min(rollout.horizon + 1, length) * self.turn_cost)
            challenger = evolve(
                best, rollout=evolve(rollout, tries=min(rollout.tries, int(_DEAREST_GAME // (cost + 1))))
            )
            if challenger.rollout.tries > 1 and self._beats(challenger, best, own_play, _WORTH_IT):
                best, own_play = challenger, self._play(challenger)
        return best, own_play

    def _beats(self, challenger: Tuning, holder: Tuning, own_play: _Series, margin: float) -> bool:
        """Whether one challenger among holders does better, by the margin, than holders do among themselves."""
        usual, results = own_play.values.mean(axis=1), np.empty(0)
        rivals = None if self.is_cooperative else holder
        margin *= own_play.values.std() / self.players
        for _ in range(_MOST_STAGES):
            results = np.append(results, self._play(challenger, rivals).in_turn())
            lead = results.mean() - usual.mean()
            error = math.sqrt(results.var() / len(results) + usual.var() / own_play.count)
            if lead <= margin or (len(results) >= _FEWEST_GAMES and lead > _SURE * error):
                return bool(lead > margin)
        return False

    def _effort(self, games: Games, choices: int) -> int:
        trials, turns = games.chosen.trials + games.others.trials, games.chosen.turns + games.others.turns
        return choices * self.choice_cost + trials * self.trial_cost + turns * self.turn_cost

    def _play(
        self, chosen: Tuning, others: Tuning | None = None, is_practice: bool = False, share: float = 1
    ) -> _Series:
        """Play a series of games. With `others`, `chosen` plays one seat, which moves round from game to game."""
        exploration = _EXPLORATION if is_practice else 0.0
        self.seed += 1
        policy = Policy(sensible=1 if others else self.game.everyone, rotates=True)
        games = self.factory.games(Job(self.seed, range(0), self.turn_limit, policy), chosen, others, exploration)
        features, values = blank_floats(_KEPT * self.players * self.factory.width), blank_floats(self.players)
        row = blank_ints(WINNERS + len(row_slots(self.game)))
        most_trials = max(self.stage // self.trial_cost, MOST_TRIALS)
        rows: list[list[int]] = []
        worth, kept, counts, picks, choices, turns = [], [], [], [], 0, 0
        surplus = np.asarray(games.chosen.leanings.surplus)
        while len(rows) < self.most_games * share:
            stages = _MOST_STAGES if is_practice and len(rows) < _ENOUGH_GAMES else share
            if self._effort(games, choices) + turns * self.turn_cost >= stages * self.stage:
                break
            if not threading.main_thread().is_alive():  # the program is exiting, and is waiting for this thread
                raise SystemExit
            made = games.study(len(rows), most_trials, features, values, row)
            choices, turns = choices + made + _KEPT, turns + row[TURNS]
            rows.append(row.tolist())
            worth.append(values.tolist())
            picks.append(surplus.reshape(self.players, -1).copy())
            surplus[:] = 0
            counts.append(min(made, _KEPT))
            kept.append(features[: counts[-1] * self.players * self.factory.width].tobytes())
        table = np.array(rows, np.int32)
        positions = Positions(
            np.frombuffer(b"".join(kept)).reshape(-1, self.players, self.factory.width),
            np.repeat(win_shares(table[:, WINNERS], self.players), counts, axis=0),
            np.repeat(table[:, SCORES : SCORES + self.players].astype(np.float64), counts, axis=0),
            np.repeat(1 / np.maximum(counts, 1), counts),
        )
        return _Series(games, table, np.array(worth), positions, choices, np.array(picks))
