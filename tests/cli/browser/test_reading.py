"""Reading a card in a real browser."""

from support import ROOT

SIGNALS = ROOT / "tests/cli/games/signals.gdl"
FORGE = ["Forge", "color red, cost 4", "Draw <b>three</b> cards."]


def hold(page, selector):
    """Holds the mouse on something until the cards open. Returns their words, and closes them."""
    page.locator(selector).first.hover()
    page.mouse.down()
    page.wait_for_selector("#reading[open]")
    page.mouse.up()
    return opened(page)


def opened(page):
    assert page.locator("#reading").is_visible()
    words = page.locator("#cards :is(h3, p)").all_text_contents()
    page.keyboard.press("Escape")
    return words


def test_a_held_card_is_shown_with_its_marks_and_no_move_is_made(serve, device):
    ann = device(serve(SIGNALS, "--humans", "Ann", "--bot", "random", "--seed", 1), "Ann")
    page = ann.page
    ann.await_choice_or_end()
    assert hold(page, '#middle [data-name="Forge"]') == FORGE
    page.locator('#middle [data-name="Forge"]').press("?")
    assert opened(page) == FORGE
    ann.press("Menu", "Read the cards")
    assert {"Forge", "Old Mill", "New Mill"} < set(opened(page))
    assert page.locator("#story p").count() == 0 and page.locator(".tapped").count() == 0

    ann.choose("Tap Forge")
    assert hold(page, '.own [data-piece="Forge (tapped)"]') == ["Forge (tapped)", *FORGE[1:]]
    ann.choose("Is it red?")
    assert hold(page, '.own [data-name^="rack"] [data-reading]') == ["hidden (color red)"]
    backs = page.locator('.own [data-name^="rack"] svg')
    assert backs.locator("title").all_text_contents() == ["hidden", "hidden (color red)", "hidden"]
    assert backs.locator("text").all_text_contents() == ["color red"]
