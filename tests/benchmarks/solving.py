"""Each exact figure of the classics, by `gdl solve`. The target is 30 s and 2,000 MB for each."""

from speed import measured

CASES = [  # the call, the figure, and what others found
    (["tic_tac_toe"], lambda found: found["wins"][0], 737 / 1260),
    (["tic_tac_toe", "--policy", "best"], lambda found: found["draws"], 1),
    (["snakes_and_ladders"], lambda found: found["turns"]["mean"], 39.225122),
    (["snakes_and_ladders", "--players", 2], lambda found: found["wins"][0], 0.507912),
    (["shut_the_box", "--policy", "best"], lambda found: found["wins"][0], 466473281 / 6530347008),
    (["kuhn_poker"], lambda found: found["scores"][0], 1 / 8),
    (["pig", "--policy", "best"], lambda found: found["wins"][0], 0.5306),
]


def main():
    for arguments, figure, known in CASES:
        found, seconds, memory = measured("solve", *arguments)
        print(
            f"{' '.join(map(str, arguments))}: {figure(found):.6f} (known: {known:.6g});"
            f" {found['states']:,} positions, {seconds:.1f} s, {memory:.0f} MB"
        )
