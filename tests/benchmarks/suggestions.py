"""How many of the changes that a file without its tests misses are caught by its ten best suggestions."""

import sys
import time

from gdl.diagnostics import GdlError
from gdl.interpreter.engines.protocol import Policy
from gdl.interpreter.engines.reference import PolicyPlayer
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.interpreter.runtime.match import stream
from gdl.interpreter.testing.checked_run import checked_run, ignoring_turn, within
from gdl.interpreter.testing.mutation.mutants import candidates
from gdl.interpreter.testing.suggesting.ranking import suggest
from gdl.syntax import tree as t

GAMES = ["switch_house", "race_to_the_top", "kalah", "connect_four", "breakthrough"]
MOVES = 2_500  # for each mutant
LONGEST = 1_500  # moves; a game that is cut short there counts as one that does not end


def without_tests(name):
    """The game without its properties, its examples, and the rules that only they use."""
    files = Files.open(name)
    rules, root = files.model().rules, files.roots[0]
    used = rules.in_use(lambda each: not t.is_test(each) and not isinstance(each, t.Rule))
    gone, text = rules.entries.keys() - used, files.copies.texts[root]
    for item in reversed(rules.files[files.copies.sources[root]].items):
        if (item.key if isinstance(item, t.Decl) else isinstance(item, t.Description) and item.target.text) in gone:
            text = text[: item.span.start] + text[max(node.span.end for node in t.walk(item)) :]
    return files.with_text(root, text)


def fails(files):
    """Whether some random games find a fault, with other seeds than those that ranked the suggestions."""
    game, moves, ended = CompiledGame(files, files.model(), testing=True), 0, 0
    while moves < MOVES:
        chooser = ignoring_turn(PolicyPlayer(Policy(), stream("benchmark", moves)))
        run = checked_run(game, within(2 * LONGEST, chooser), game.model.turn_limit, inspect=False)
        if run.finding:
            return True
        moves, ended = moves + len(run.moves) + 1, ended + run.states[-1].is_over
    return not ended


def measure(name):
    bare, began = without_tests(name), time.perf_counter()
    best = "\n".join(each.line for each in suggest(bare, None, {}, 1)[:10])
    seconds, root, missed, caught = time.perf_counter() - began, bare.roots[0], 0, 0
    print(best)
    assert not fails(bare.with_text(root, f"{bare.copies.texts[root]}\n{best}\n"))
    for mutant in candidates(bare):
        changed = mutant.applied_to(bare)
        try:
            if fails(changed):
                continue
        except GdlError:
            continue
        missed += 1
        try:
            caught += fails(changed.with_text(root, f"{changed.copies.texts[root]}\n{best}\n"))
        except GdlError:  # a suggestion no longer loads
            caught += 1
    print(
        f"{name}: {caught} of {missed} ({caught / missed:.0%}; target half), suggested in {seconds:.0f} s", flush=True
    )


def main(games=GAMES):
    for each in games:
        measure(each)


if __name__ == "__main__":
    main(sys.argv[1:] or GAMES)
