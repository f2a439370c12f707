"""Sharpens the sensible bot for one game by seeded self-play.

1. Random games show how long a game is, which way the score is good, and what the secrets tend to be.
2. Games among bots that try each option once give the positions to which the judge's weights are fitted.
3. Where cards are chosen, quick games teach the odds with which to pick each one.
4. Matches decide between the fitted weights and the rules' own, whether a slower rollout is worth its time, and whether the
   cards' odds do better still.
5. The result plays against random bots. If its measures mislead it, a simpler bot takes its place.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from attrs import evolve

from ..engines.protocol import (
    SCORES,
    STATUS,
    TURNS,
    WINNERS,
    Status,
    Stop,
    win_shares,
)
from . import fitting
from .dealers import pools_of
from .factory import AT_RANDOM, GLANCE, USUAL_SCALE, KernelFactory, Rollout, Tuning
from .fitting import Array, Positions, rounded
from .kernels.dealing import POOL
from .measures import Role
from .self_play import FEWEST_GAMES, SURE, SelfPlay, Series

_RARE_WINS = 8  # if fewer than one random game in this many is won, a series may have this many times the games
_DEAREST_GAME = 12_000_000  # the most effort that a rollout may cost one seat in one game
_TRIES = 8
_WORTH_IT = 0.3  # a slower challenger must also lead by this many standard deviations, divided by the players
_GOOD_ENOUGH = 0.9  # a bot that gets this much against random play, where a win is 1, is not misled
_LOOKS = 200  # a kind of choice is blind if its options never differed in this many looks
_LEANING_ROUNDS, _LEANING_SHARE = 10, 0.4  # rounds of learning the cards' odds, and the share of a stage for each
_MOST_LOG = 12.0  # of a topic's odds
_LEANING = 0.002  # what the logarithm of those odds is worth beside a judge's values, where a win is 1
_SCORE_IN_LEARNING = 0.5  # what a standard deviation of the score is worth there, since it says more than a bare win


def _by_odds(tuning: Tuning, logs: Array) -> Tuning:
    """Return a bot that tries no option, and picks by the odds that have these logarithms."""
    return evolve(tuning, rollout=AT_RANDOM, odds=tuple(rounded(math.exp(each)) for each in logs.tolist()))


def tune(factory: KernelFactory) -> Tuning:
    if not factory.kinds:
        return factory.untuned
    return _Tuner(factory).tune()


class _Tuner(SelfPlay):
    @property
    def is_steered(self) -> bool:
        return self.game.model.bot_score is not None

    def tune(self) -> Tuning:
        at_random = self.play(evolve(self.factory.untuned, rollout=AT_RANDOM), is_practice=True)
        self.is_cooperative = bool(np.isin(at_random.rows[:, WINNERS], (0, self.game.everyone)).all())
        by_rules = self._basics(self.factory.untuned, at_random)
        self.turn_limit = min(self.turn_limit, by_rules.long_game)
        if 0 < _RARE_WINS * np.count_nonzero(at_random.rows[:, WINNERS]) < at_random.count:
            self.most_games *= _RARE_WINS
        practice = self.play(by_rules, is_practice=True)
        best = evolve(by_rules, turn_cost=self.turn_cost, glance_cost=self.glance_cost(practice))
        if practice.count < FEWEST_GAMES:
            return best
        if self.is_steered:
            best = self._scaled(best, practice.positions)
        else:
            best = self._learned(best, at_random.positions + practice.positions)
        own_play = self.play(best)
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
        return self._with_leanings(held, own_play if held is best else self.play(held), logs, is_stuck)

    def _plainly_wins(self, challenger: Tuning, holder: Tuning) -> bool:
        """Whether the challenger nearly always beats both random bots and the holder, so that no more need be tried."""
        rivals = () if self.is_cooperative else (evolve(holder, rollout=AT_RANDOM), holder)
        return bool(rivals) and all(self.play(challenger, each).in_turn().mean() >= _GOOD_ENOUGH for each in rivals)

    def _with_leanings(self, best: Tuning, own_play: Series, logs: Array, is_stuck: bool) -> Tuning:
        """Return a bot that goes by the cards' odds, alone or beside its judge, if one clearly beats this bot."""
        by_odds = _by_odds(best, logs)
        if self.beats(by_odds, best, own_play, 0.0 if is_stuck else 2 * _WORTH_IT):
            return by_odds
        leaning = evolve(best, worths=tuple(rounded(_LEANING * each) for each in logs.tolist()))
        return leaning if best.rollout.tries and self.beats(leaning, best, own_play, _WORTH_IT) else best

    def _learned_odds(self, tuning: Tuning, is_stuck: bool) -> Array | None:
        """Return the logarithm of each topic's odds, from rounds of quick games in which no option is tried.

        Return None if cards are too seldom chosen to matter, unless the bots are stuck without the odds of the actions.
        """
        topics = self.factory.topics
        logs, step, boldness = np.zeros(topics.count), np.zeros(topics.count), 1.0
        for _ in range(_LEANING_ROUNDS if topics.cards or is_stuck else 0):
            series = self.play(_by_odds(tuning, logs), share=_LEANING_SHARE)
            card_picks = series.surplus[:, :, topics.cards].var(axis=0).sum(axis=1).mean()
            if series.count < FEWEST_GAMES or not (is_stuck or card_picks >= 1):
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

    def _held_to_random(self, best: Tuning, own_play: Series) -> Tuning:
        """Return the tuning, unless a simpler one does surely better against random play."""
        at_random = evolve(best, rollout=AT_RANDOM)

        def results(tuning: Tuning) -> Array:
            if self.is_cooperative or tuning is at_random:
                return np.asarray((own_play if tuning is best else self.play(tuning)).values.mean(axis=1))
            return self.play(tuning, at_random).in_turn()

        held, its_results = best, results(best)
        if its_results.mean() >= _GOOD_ENOUGH:
            return best
        for simpler in (*self._by_score(best), at_random):
            found = results(simpler)
            error = math.sqrt(found.var() / len(found) + its_results.var() / len(its_results))
            if found.mean() - its_results.mean() > SURE * error:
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

    def _basics(self, tuning: Tuning, series: Series) -> Tuning:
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

        positions += self.play(fitted(positions), is_practice=True).positions
        learned = fitted(positions)
        scaled = fitting.fit_wins(positions, fitting.in_proportion(by_rules.win_weights, self.players))
        plain = evolve(by_rules, win_weights=scaled)
        says_nothing = not any(scaled[at] for at, weight in enumerate(by_rules.win_weights) if weight)
        return learned if says_nothing or self.beats(learned, plain, self.play(plain), margin=0.0) else plain

    def _best_rollout(self, best: Tuning, own_play: Series) -> tuple[Tuning, Series]:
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
            if challenger.rollout.tries > 1 and self.beats(challenger, best, own_play, _WORTH_IT):
                best, own_play = challenger, self.play(challenger)
        return best, own_play
