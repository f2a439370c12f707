"""A game as one of PettingZoo's agent-environment-cycle environments."""

from __future__ import annotations

import operator
import re
import secrets
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from gdl.diagnostics import UsageError

from ..engines.engine import stepper_for
from ..engines.protocol import Status
from ..engines.stepping import NotOnOffer, Report
from ..game import Game
from ..runtime import views
from ..runtime.faults import PlayError
from .batch import described
from .rewards import checked
from .texts import Describer, written

Observation = dict[str, Any]
_RENDER_MODES = ("ansi", "human")


class Environment(AECEnv):  # type: ignore[misc]
    """A game as a PettingZoo AEC environment. Make one with `pettingzoo_env`."""

    def __init__(self, game: Game, reward: str | None, render_mode: str | None) -> None:
        super().__init__()
        self._compiled, self._reward = checked(game, reward)
        if render_mode not in (None, *_RENDER_MODES):
            raise UsageError(f"There is no render mode called {render_mode!r}. Use 'ansi' or 'human'.")
        self.game, self.reward, self.render_mode = game, str(self._reward), render_mode
        name = re.sub(r"\W+", "_", game.title.lower()).strip("_")
        self.metadata = {"name": f"gdl_{name}", "render_modes": list(_RENDER_MODES), "is_parallelizable": False}
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self.agents: list[str] = []
        self.agent_selection = self.possible_agents[0]  # so that `last` gets as far as asking for a `reset`
        self._stepper = stepper_for(self._compiled, 1, restarts=False)
        self._stepper.seed(secrets.randbits(64))
        self._report: Report | None = None
        planes = game.planes.values()
        low = np.repeat([each.low for each in planes], [each.size for each in planes]).astype(np.float32)
        high = np.repeat([each.high for each in planes], [each.size for each in planes]).astype(np.float32)
        count = max(game.option_count, 1)
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(observation=spaces.Box(low, high), action_mask=spaces.Box(0, 1, (count,), np.int8))
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._stepper.seed(seed)
        self._report = None
        self._report = self._stepper.reset()
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self._report.seats[0]]

    def step(self, action: Any) -> None:
        self._latest()
        if not self.agents:
            raise UsageError("The game is over. Call `reset()` for a new one.")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        report = self._report = self._stepped(action)
        status = report.status.item(0)
        if status == Status.PAUSED:
            self.agent_selection = self.possible_agents[report.seats.item(0)]
        elif status == Status.FINISHED:
            self.rewards = dict(zip(self.agents, self._reward.of(report.results)[0].tolist(), strict=True))
            self._accumulate_rewards()
            self.terminations = dict.fromkeys(self.agents, True)
        else:
            self.truncations = dict.fromkeys(self.agents, True)
        if self.render_mode == "human":
            self.render()

    def _stepped(self, action: Any) -> Report:
        try:
            number = operator.index(action)
            actions = np.array([number], np.int64)
        except (TypeError, OverflowError):
            raise UsageError(f"An action is an option's number, and {action!r} is not one.") from None
        try:
            return self._stepper.step(actions)
        except NotOnOffer:
            option = described(self._compiled, number)
            raise UsageError(f"Option {option} is not in the `action_mask` of {self.agent_selection}.") from None
        except PlayError:
            self._report = None
            raise

    def _latest(self) -> Report:
        if self._report is None:
            raise UsageError("Call `reset()` first, and again after an error in the rules.")
        return self._report

    def observe(self, agent: str) -> Observation:
        """Return the agent's observation and action mask. The mask is all zeros unless the agent is to move."""
        report = self._latest()
        if agent not in self.possible_agents:
            raise UsageError(f"There is no agent {agent!r}: they run from player_0 to {self.possible_agents[-1]}.")
        seat = self.possible_agents.index(agent)
        if seat == report.seats.item(0):
            return {"observation": report.observations[0].copy(), "action_mask": report.masks[0].astype(np.int8)}
        masked = views.masked(self._compiled, self._stepper.slots(0, seat), 1 << seat)
        observation = self._compiled.planes.array(masked, seat)
        return {"observation": observation, "action_mask": np.zeros(report.masks.shape[1], np.int8)}

    def render(self) -> str | None:
        """Return what everyone can see, as text. In the "human" mode, print it instead."""
        self._latest()
        game = self._compiled
        text = written(Describer(game).components(views.masked(game, self._stepper.slots(0, None), game.everyone)))
        if self.render_mode != "human":
            return text
        print(text, end="\n\n")
        return None

    def close(self) -> None:
        pass
