"""What is touched to make a move: its source and its destination, whatever the order of its parts."""

import functools
import random

import pytest
from support import ROOT

from gdl import model as m
from gdl.cli.browser import choices, zones
from gdl.cli.display.looks import Looks
from gdl.cli.display.naming import shown_name
from gdl.cli.display.pictures.layouts import square_key
from gdl.cli.display.scene import arrange
from gdl.interpreter import Game
from gdl.interpreter.runtime import records, views
from gdl.interpreter.runtime.match import by_chance
from gdl.loading.files import bundled

GAMES = [name for name, path in bundled().items() if path.parent.name in ("classics", "originals", "rules")]
EXAMPLES = sorted((ROOT / "docs/examples").glob("*.gdl"))


@functools.cache
def compiled(name):
    return Game.load(name).compiled


def positions(name, choices_made=25, seed=1):
    state, rng = compiled(name).start(), random.Random(seed)
    while choices_made and not state.is_over:
        if state.is_chance:
            state = state.apply(by_chance(state, rng))
        else:
            yield state
            state, choices_made = state.apply(rng.choice(state.options(state.to_move[0]))), choices_made - 1


def things(state):
    """Every piece and token in the state, by the key of where it is."""
    game, found = state.game, {}
    view = views.bare_view(game, state.snapshot.slots)
    for component in game.model.components:
        for copy in range(component.copies):
            codes = view.codes(component, copy)
            if isinstance(component, m.Board):
                for index, code in enumerate(codes):
                    found.setdefault(square_key(component.name, copy * len(codes) + index), []).append(code)
            elif component.on_board:
                found.setdefault(square_key(component.on_board.name, copy), []).extend(codes)
            elif isinstance(component, m.Token):
                found.setdefault(square_key(component.holds.board.name, codes[0]), []).append((component.name, copy))
            elif isinstance(component, m.Heap):
                found[zones.thing_key(component.name, copy)] = codes
                for code in (code for code in codes if code >= 0):
                    name = shown_name(game.wording, component.sort, code)
                    found.setdefault(zones.piece_key(component.name, copy, name), []).append(code)
    return found


def drawn(state, seat, looks):
    scene = arrange(looks, state.view(seat))
    seats = (zones.seat(looks, zone, "", []) for zone in scene.seats)
    return "".join([zones.middle(scene.middle, []), zones.dice(looks, scene.middle, [], {}), *seats]).replace(
        "&#39;", "'"
    )


@pytest.mark.parametrize("name", [*GAMES, *EXAMPLES], ids=lambda game: getattr(game, "stem", game))
def test_each_option_that_moves_a_piece_is_made_by_touching_where_it_leaves_and_arrives(name):
    for state in positions(name, 14):
        seat, looks = state.to_move[0], Looks(state.game)
        described, page, before = choices.described(state, seat, looks), drawn(state, seat, looks), things(state)
        pairs = list(zip(state.options(seat), described, strict=True))
        for option, gesture in random.Random(0).sample(pairs, min(len(pairs), 6)):
            keys = gesture["taps"] + gesture.get("optional", [])
            assert all(f'data-key="{key}"' in page for key in keys + gesture.get("shortcuts", []))
            after_state = state.apply(option)
            after = things(after_state)
            changed = {key for key in {*before, *after} if before.get(key) != after.get(key)}
            squares = [key for key in keys if key.startswith("square:")]
            if any(key.startswith("square:") for key in changed) and option.parts:
                assert squares and changed & set(squares), option
            if len(squares) == 2 and not after_state.is_over:
                assert changed >= set(squares), option
            twins = [str(other) for other, each in pairs if each["taps"] == gesture["taps"] and other != option]
            assert len(squares) < 2 or not twins or name == "ludo", (option, twins)  # two pawns can share a square


def gesture_of(state, label):
    described = choices.described(state, state.to_move[0], Looks(state.game))
    return next(each for each in described if each["label"] == label)


def objection(state, *taps):
    return choices.objection(state, state.to_move[0], Looks(state.game), taps)


def test_a_checker_is_tapped_and_then_its_point_and_a_refusal_is_for_that_move():
    state = next(
        each
        for seed in range(99)
        for each in positions("backgammon", 1, seed)
        if "1 to 3" in each.view(each.to_move[0]).options and 5 in each.view().look("dice").values()
    )
    assert gesture_of(state, "1 to 3")["taps"] == ["square:points:0", "square:points:2"]
    assert objection(state, "square:points:0", "square:points:5") == "that point is blocked"
    assert objection(state, "square:points:0", "square:points:20") == ""


def test_the_king_is_tapped_to_its_square_to_castle():
    state = compiled("chess").start()
    assert objection(state, "square:field:4", "square:field:6") == "the way is blocked"
    for start, target in [("e2", "e4"), ("e7", "e5"), ("g1", "f3"), ("g8", "f6"), ("f1", "e2"), ("f8", "e7")]:
        state = state.apply(
            next(each for each in state.options(state.to_move[0]) if f"{start} to {target}" in str(each))
        )
    assert gesture_of(state, "Castle kingside")["taps"] == ["square:field:4", "square:field:6"]
    assert gesture_of(state, "Move the rook from h1 to f1")["taps"] == ["square:field:7", "square:field:5"]


def test_a_card_that_is_no_part_of_its_action_is_tapped():
    state = next(positions("gin_rummy"))
    upcard = state.view().look("discards")[-1]
    assert gesture_of(state, f"Take the {upcard}")["taps"] == [f"piece:discards:0:{upcard}"]


def made(record):
    return [move.label for move in records.read(record).moves if move.seat is not None]


def test_dice_are_tapped_to_keep_them_and_then_confirmed(serve, device, tmp_path):
    ann = device(serve("yacht", "--humans", "Ann", "--seed", 1, "--save", record := tmp_path / "game.json"), "Ann")
    ann.await_choice_or_end()
    assert ann.page.locator("#confirm").text_content() == "Roll all five again"
    faces = [int(title.split()[-1]) for title in ann.page.locator(".dice .die title").all_text_contents()]
    assert ann.page.locator('.sheet [data-name="sheet choice"]').get_attribute("data-preview") == str(sum(faces))
    for place in range(4):
        ann.page.locator(".dice .member").nth(place).click()
    assert made(record) == []
    ann.check_screen(may_scroll=True)
    with ann.page.expect_response("**/move"):
        ann.page.locator("#confirm").click()
    assert made(record) == ["Keep {}, {}, {} and {}; roll die 5".format(*faces)]


def test_a_piece_is_dragged_and_a_refusal_leaves_the_board_in_sight(serve, device, tmp_path):
    ann = device(serve("chess", "--humans", "Ann,Bo", "--save", record := tmp_path / "game.json"), "Ann")
    ann.await_choice_or_end()

    def drag(start, target):
        ann.await_choice_or_end()
        ann.page.locator(f"[data-name={start}]").drag_to(ann.page.locator(f"[data-name={target}]"))

    drag("e2", "e5")
    ann.page.locator("#guide").get_by_text("Not allowed: it does not move that way.").wait_for()
    assert not ann.page.locator("#notice").is_visible()
    with ann.page.expect_response("**/move"):
        drag("g1", "f3")
    assert made(record) == ["Move the knight from g1 to f3"]
