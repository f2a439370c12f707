"""Corners and the turnings of a tile, tapped on a phone."""

from support import ROOT


def test_a_tap_near_a_corner_founds_a_town_there(serve, device):
    ann = device(serve(ROOT / "rules/originals/hill_towns.gdl", "--humans", "Ann,Bo", "--seed", 1), "Ann")
    ann.await_choice_or_end()
    ann.check_screen(may_scroll=True)
    corner = ann.page.locator('.lit[data-name="c3 north corner"] > :last-child').bounding_box()
    ann.page.mouse.click(corner["x"] - 2, corner["y"] + corner["height"] / 2)
    ann.page.wait_for_selector("#story p:has-text('Found a town on c3 north corner')", state="attached")


def test_a_tapped_square_offers_a_picture_of_each_turning(serve, device):
    ann = device(serve(ROOT / "tests/cli/games/combs.gdl", "--humans", "Ann,Bo", "--seed", 1), "Ann")
    ann.await_choice_or_end()
    ann.page.locator('.lit[data-name="b2"]').click()
    assert ann.page.locator("#options .turning svg").count() == 6
    ann.check_screen()
    ann.press("Lay b2 with blue-red-red-blue-blue-blue tile")
    ann.page.wait_for_selector('.board [data-piece="blue-red-red-blue-blue-blue tile"]')
