"""Random play, against figures from separate implementations of the same rules."""

import json

import pytest

pytestmark = pytest.mark.slow

GAMES = 200_000
ROWS = [
    ("switch_house", 3, 97.37, 30.1, [0.330, 0.334, 0.336]),
    ("switch_house", 4, 115.27, 33.4, [0.248, 0.248, 0.251, 0.252]),
    ("switch_house", 10, 213.44, 54.5, [0.099, *[None] * 8, 0.101]),
    ("switch_house_long", 3, 122.78, 39.7, [0.330, 0.334, 0.337]),
    ("switch_house_free_center", 4, 97.60, 30.3, [0.248, 0.249, 0.251, 0.251]),
    ("race_to_the_top", 3, 28.61, 10.2, [0.320, 0.334, 0.347]),
    ("race_to_the_top", 4, 23.16, 8.1, [0.237, 0.246, 0.254, 0.263]),
    ("race_to_the_top", 10, 14.41, 4.9, [0.091, *[None] * 8, 0.108]),
    ("race_exact_finish", 4, 42.29, 20.6, [0.245, 0.248, 0.252, 0.255]),
    ("race_bump", 4, 24.79, 9.3, [0.241, 0.245, 0.253, 0.261]),
]


@pytest.mark.parametrize(("name", "players", "mean", "deviation", "shares"), ROWS)
def test_the_reference_rows(run, name, players, mean, deviation, shares):
    found = json.loads(run("simulate", name, "--players", players, "--games", GAMES, "--seed", 1, "--json"))
    assert (found["games"], found["unfinished"], found["draws"]) == (GAMES, 0, 0)
    assert found["turns"]["mean"] == pytest.approx(mean, abs=4 * deviation / GAMES**0.5 + 0.15)
    assert found["turns"]["sd"] == pytest.approx(deviation, abs=4 * deviation / (2 * GAMES) ** 0.5 + 0.15)
    for ours, theirs in zip(found["wins"], shares, strict=True):
        assert theirs is None or ours == pytest.approx(theirs, abs=4 * (ours * (1 - ours) / GAMES) ** 0.5 + 0.002)


@pytest.mark.parametrize(("name", "mean"), [("connect_four", 21.3), ("breakthrough", 64.1)])
def test_the_mean_length_of_a_classic(run, name, mean):
    turns = json.loads(run("simulate", name, "--games", GAMES, "--seed", 1, "--json"))["turns"]
    assert turns["mean"] == pytest.approx(mean, abs=4 * turns["sd"] / GAMES**0.5 + 0.05)
