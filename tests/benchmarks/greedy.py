"""A peer for Switch House!, written by hand: it takes the option that leaves the most promise on its own board."""

from gdl.interpreter import Bot

ROWS = [[5 * row + column for column in range(5)] for row in range(5)]
LINES = [*ROWS, *zip(*ROWS, strict=True), range(0, 25, 6), range(4, 21, 4), [0, 4, 12, 20, 24]]


def promise(view):
    """The sum, over the 13 lines, of 4 to the power of the squares filled."""
    filled = [piece is not None for piece in view.look("house").values()]
    return sum(4 ** sum(filled[square] for square in line) for line in LINES)


class Greedy(Bot):
    def choose(self, view, options, sample):
        if len(options) == 1:
            return options[0]
        state = sample()
        promises = [promise(state.apply(option).view(view.seat)) for option in options]
        return self.rng.choice([each for each, worth in zip(options, promises, strict=True) if worth == max(promises)])
