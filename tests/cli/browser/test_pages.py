"""The pages, in real Chromium."""

import io
import random
import time

import pypdf
import pytest
from browsing import PHONE, TELEVISION
from support import ROOT

from gdl.interpreter.runtime import records
from gdl.loading.files import bundled

CLASSICS = [name for name, path in bundled().items() if path.parent.name == "classics"]
EXAMPLES = [ROOT / "docs/examples" / name for name in ("crazy_eights.gdl", "island_carts.gdl")] + [
    ROOT / "rules/originals/harbor_fair.gdl"
]


def choices(record):
    return [move.label for move in records.read(record).moves if move.seat is not None]


def test_a_move_is_made_by_tapping_a_piece_and_then_a_square(serve, device):
    page = device(serve("breakthrough", "--humans", "Ann,Bo"), "Ann").page
    page.wait_for_selector("#dock:not([aria-disabled]) #options button")
    assert page.locator(".lit").count() == 8
    page.get_by_role("button", name="d2", exact=True).click()
    assert sorted(each.get_attribute("data-name") for each in page.locator(".lit").all()) == ["c3", "d3", "e3"]
    page.get_by_role("button", name="e3", exact=True).click()
    page.locator("#news").get_by_text("Ann moves from d2 to e3.").wait_for()
    assert [page.locator(mark).get_attribute("data-name") for mark in (".left", ".arrived")] == ["d2", "e3"]


def test_the_goal_is_shown_until_the_first_move_and_my_board_is_the_largest(serve, device):
    ann = device(serve("switch_house", "--humans", "Ann", "--bot", "random", "--seed", 1), "Ann")
    ann.choose("Ann")
    ann.page.locator("#news").get_by_text("Ann rolls").wait_for()
    assert "Goal: Roll for pyramids" in ann.page.locator("#news").text_content()
    ann.choose("Place your large yellow on c1")
    ann.page.locator("#news").get_by_text("Goal:").wait_for(state="detached")
    ann.page.set_viewport_size({"width": 1280, "height": 720})
    ann.page.wait_for_selector("#stage.wide")
    own, *rivals = ann.page.locator("#seats .board").evaluate_all("(all) => all.map((each) => each.getScreenCTM().a)")
    assert own > 1.3 * max(rivals)


def test_a_notice_does_not_take_the_question_off_the_screen(serve, device):
    server = serve("race_to_the_top", "--humans", "Ann,Bo,Cy")
    ann, bo = device(server, "Ann"), server.sit(seat=1)
    ann.await_choice_or_end()
    ann.tap(ann.offered().first)
    ann.page.wait_for_selector("#choice", state="hidden")
    bo.play()
    bo.post("undo")
    ann.page.locator("#news").get_by_text("taken back").wait_for()
    assert "Would you rather" in ann.page.locator("#news").text_content()


def test_the_question_stays_in_the_news_while_others_answer(serve, device):
    ann = device(serve("race_to_the_top", "--humans", "Ann,Bo,Cy"), "Ann")
    ann.await_choice_or_end()
    ann.tap(ann.offered().first)
    ann.page.wait_for_selector("#choice", state="hidden")
    assert "Would you rather" in ann.page.locator("#news").text_content()


@pytest.mark.slow
def test_cards_are_picked_by_keyboard_in_any_order(serve, device, tmp_path):
    page = device(
        serve("hearts", "--humans", "Ann,Bo", "--bot", "random", "--save", tmp_path / "game.json"), "Ann"
    ).page
    page.wait_for_selector("#dock:not([aria-disabled]) #options button")
    cards = [page.locator(".lit").nth(at).get_attribute("data-name") for at in (12, 0, 6)]
    for card in cards:
        page.get_by_role("button", name=card, exact=True).press("Enter")
    assert all(card in page.locator("#confirm").text_content() for card in cards)
    page.locator("#confirm").press("Enter")
    page.wait_for_selector("#choice", state="hidden")
    (passed,) = (move.label for move in records.read(tmp_path / "game.json").moves if move.seat == 0)
    assert all(card in passed for card in cards)


@pytest.mark.slow
@pytest.mark.parametrize("game", [*CLASSICS, *EXAMPLES], ids=lambda game: getattr(game, "stem", game))
def test_one_tab_plays_each_classic_against_bots_on_a_phone(serve, device, game):
    ann = device(serve(game, "--bot", "random", "--seed", 1))
    ann.page.get_by_label("Your name").fill("Ann")
    ann.press("Join")
    ann.press("Everyone is here: start")
    ann.await_choice_or_end()
    ann.check_screen(may_scroll=True)
    ann.choose_at_random(random.Random(1), may_scroll=True)
    ann.await_story(1)
    assert ann.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    ann.page.set_viewport_size(TELEVISION)
    ann.check_television()


def test_a_phone_shows_the_news_the_roll_and_the_options_among_ten(serve, device):
    server = serve("switch_house", "--humans", "Ann", "--players", 10, "--bot", "random", "--seed", 3)
    ann, rng = device(server, "Ann"), random.Random(1)
    for _ in range(2):
        ann.await_choice_or_end()
        ann.check_screen()
        ann.choose_at_random(rng)


def test_names_and_card_text_stay_text(serve, device, write):
    write('this,that\n"<img src=x onerror=alert(1)>",</text><b>bold</b>\n', "sly.csv")
    rules = write('variant "<i>V</i>" of race_to_the_top\nchange Question from "sly.csv"')
    name = "<u>\"Ann'&amp;"
    page = device(serve(rules, "--humans", name, "--bot", "random"), name).page
    page.get_by_role("button", name="<img src=x onerror=alert(1)>").wait_for()
    assert page.locator("img, u, h1 i, svg b").count() == 0
    assert page.locator("#seat0 h2 span").text_content() == name


@pytest.mark.slow
def test_a_closed_tab_gets_its_seat_back(serve, device):
    ann = device(server := serve("tic_tac_toe", "--humans", "Ann,Bo"), "Ann")
    ann.page.evaluate("sessionStorage.clear()")
    ann.page.goto(server.address)
    ann.press("Back to Ann's seat")
    ann.offered().first.wait_for()


def test_a_double_tap_makes_one_move(serve, device, tmp_path):
    ann = device(serve("pig", "--humans", "Ann,Bo", "--seed", 3, "--save", record := tmp_path / "game.json"), "Ann")
    ann.await_choice_or_end()
    # The second tap comes as soon as the next choice is there, however slow the machine.
    ann.page.evaluate("""() => new Promise((done) => {
        const tap = () => document.querySelector("#options button").click();
        new MutationObserver((_, observer) => (observer.disconnect(), tap(), done())).observe(options, {childList: true});
        tap();
    })""")
    ann.await_choice_or_end()
    assert choices(record) == ["Roll the die"]
    with ann.page.expect_response("**/move"):
        ann.page.locator("#rolls .die").click()
    assert choices(record) == ["Roll the die"] * 2


@pytest.mark.slow
def test_a_move_that_is_lost_on_the_way_can_be_sent_again(serve, device, tmp_path):
    ann = device(serve("connect_four", "--humans", "Ann,Bo", "--save", record := tmp_path / "game.json"), "Ann")
    ann.await_choice_or_end()
    held = []
    ann.page.route("**/move", lambda route: held.append(route), times=1)
    ann.page.locator("[data-name=c6]").click()  # anywhere in the column
    ann.page.get_by_text("Sending: Drop a disc to c1").wait_for()
    while not held:
        ann.page.wait_for_timeout(5)
    held[0].abort()
    ann.page.get_by_text("Not sent yet: Drop a disc to c1").wait_for()
    ann.press("Send again")
    ann.await_story(1)
    assert choices(record) == ["Drop a disc to c1"]


def test_the_second_tap_of_a_pair_reaches_nothing(serve, device):
    server = serve("tic_tac_toe")
    server.sit(name="Bo"), server.sit(name="Cy")
    page = device(server).page
    page.evaluate("document.addEventListener('click', () => (window.clicks = (window.clicks ?? 0) + 1))")

    def tap_twice(name, change):
        """The taps carry times that are 200 ms apart, however long the page takes to change between them."""
        box, session, now = (
            page.get_by_role("button", name=name).bounding_box(),
            page.context.new_cdp_session(page),
            time.time(),
        )
        spot = {"x": box["x"] + 10, "y": box["y"] + 10, "button": "left", "clickCount": 1}
        for timestamp in (now, now + 0.2):
            for kind in ("mousePressed", "mouseReleased"):
                session.send("Input.dispatchMouseEvent", {"type": kind, "timestamp": timestamp, **spot})
            page.wait_for_selector(change)

    tap_twice("Remove Bo", "#guests li:only-child")
    tap_twice("Menu", "#menu[open]")
    assert page.evaluate("clicks") == 2 and page.locator("#guests b").all_text_contents() == ["Cy"]


def test_two_people_join_on_one_phone_and_pass_it_on(serve, device):
    phone = device(serve("kuhn_poker"))
    phone.page.get_by_label("Your name").fill("Ann")
    phone.press("Join")
    phone.page.get_by_label("Another player on this device").fill("Bo")
    phone.press("Add")
    phone.page.locator("#guests").get_by_text("Bo").wait_for()
    phone.press("Everyone is here: start")
    for name in ("Ann", "Bo"):
        phone.page.get_by_text(f"Pass the device to {name}.").wait_for()
        assert phone.offered().count() == 0
        phone.page.wait_for_selector("#dock:not([aria-disabled])")
        phone.press(f"I am {name}, and nobody else can see")
        phone.page.wait_for_timeout(510)
        phone.choose("Check")
    phone.page.locator("#result").get_by_text("Winner").wait_for()


def test_tapping_a_deck_draws(serve, device):
    ann = device(serve(EXAMPLES[0], "--humans", "Ann,Bo", "--seed", 1), "Ann")
    ann.await_choice_or_end()
    ann.page.get_by_role("button", name="stock").click()
    ann.page.locator("#news").get_by_text("New in your hand:").wait_for()


@pytest.mark.slow
@pytest.mark.parametrize(("motion", "animated"), [("no-preference", ["g", "svg"]), ("reduce", [])])
def test_pieces_slide_and_dice_turn_unless_the_device_asks_for_less(serve, device, motion, animated):
    ann = device(serve("snakes_and_ladders", "--humans", "Ann"), "Ann", reduced_motion=motion)
    ann.await_choice_or_end()
    ann.page.evaluate("""() => {
        const animate = Element.prototype.animate;
        window.moved = [];
        Element.prototype.animate = function (frames, timing) {
            if (/rotate|translate/.test(frames[0].transform)) moved.push(this.tagName);
            return animate.call(this, frames, timing);
        };
    }""")
    ann.choose("Roll the die")
    ann.await_story(1)
    assert sorted(ann.page.evaluate("moved")) == animated


@pytest.mark.slow
def test_why_hint_undo_and_the_rules_are_in_the_menu(serve, device, tmp_path):
    ann = device(serve("tic_tac_toe", "--humans", "Ann", "--bot", "random", "--seed", 1), "Ann")
    ann.choose("Mark b2")
    ann.await_story(2)
    ann.await_choice_or_end()
    ann.page.locator("[data-name=b2]").click()
    ann.page.locator("#guide").get_by_text("Not allowed: that square is taken.").wait_for()
    ann.press("Menu", "Why not?")
    ann.page.get_by_label("Name a move").fill("b2")
    ann.press("Ask")
    ann.page.locator("#reasons").get_by_text("Mark: b2").wait_for()
    ann.press("Close", "Menu")
    ann.page.locator("summary", has_text="The rules").click()
    assert "Take turns to mark a square" in ann.page.locator("#rules").inner_text()
    ann.page.locator("#as-test summary").click()
    ann.page.locator("#example").get_by_text('choose mark(sheet["b2"])').wait_for()
    ann.press("Hint")
    ann.page.wait_for_selector(".board .hinted")
    ann.press("Menu", "Undo")
    ann.page.locator("#news").get_by_text("Ann's last choice is taken back.").wait_for()
    assert ann.page.locator(".board [data-piece], #story p").count() == 0


@pytest.mark.slow
def test_the_table_deals_with_somebody_who_has_gone(serve, device):
    server = serve("tic_tac_toe", "--humans", "Ann,Bo")
    ann, bo = device(server, "Ann"), server.sit(seat=1)
    bo.socket.close()
    ann.choose("Mark b2")
    ann.page.get_by_text("Bo is away.").wait_for()
    ann.press("Free Bo's seat")
    bo = device(server, "Bo")
    bo.press("Menu")
    bo.page.get_by_text("People and seats").click()
    bo.press("Let a bot play for me")
    ann.await_story(2)
    bo.press("Take my seat back")
    ann.press("Menu", "Undo")
    bo.press("Agree")
    ann.page.locator("#news").get_by_text("taken back").wait_for()


@pytest.mark.slow
def test_an_open_page_drops_a_game_that_is_no_longer_served(serve, device):
    ann = device(server := serve("tic_tac_toe", "--humans", "Ann,Bo"), "Ann")
    ann.choose("Mark b2")
    ann.await_story(1)
    server.kill()
    serve("switch_house", "--port", server.port)
    ann.page.get_by_label("Your name").wait_for()
    assert ann.page.locator(".board, #story p, #seats *").count() == 0
    ann.page.get_by_label("Free center").check()
    ann.page.get_by_role("heading", name="Free center").wait_for()
    ann.page.get_by_label("rows").uncheck()
    ann.page.get_by_role("heading", name="goal = columns,diagonals,corners").wait_for()


@pytest.mark.slow
def test_ten_players_fit_a_television_with_their_names_whole(serve, device):
    server = serve("race_to_the_top")
    names = ["Bartholomew Featherstonehaugh", "Wolfeschlegelsteinhausen", "Mary-Jane", *"ABCDEFG"]
    people = [server.sit(name=name) for name in names]
    screen = device(server, viewport=TELEVISION)
    assert screen.page.locator("#welcome svg").bounding_box()["width"] > TELEVISION["height"] / 2
    screen.check_television()
    people[0].post("start")
    people[0].play()
    screen.page.locator("#seat0").get_by_text("answered").wait_for()
    screen.check_television()
    assert "join the next one" in screen.page.locator("#latecomer").inner_text()


@pytest.mark.slow
@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize("game", ["switch_house", "race_to_the_top"])
def test_each_sheet_of_a_kit_fits_one_page(chromium, run, tmp_path, game, paper):
    run("print", game, "--out", tmp_path / "kit.html", "--seed", 1)
    with chromium.new_page() as page:
        page.goto((tmp_path / "kit.html").as_uri())
        headings = page.locator(".sheet > h2, .cutouts > h2").all_text_contents()
        cards = page.locator(".cards > h2").all_text_contents()  # these stand in the margin, and are read last
        pages = [
            " ".join(each.extract_text().split()) for each in pypdf.PdfReader(io.BytesIO(page.pdf(format=paper))).pages
        ]
        square = page.locator(".sheet [data-key]").nth(1).bounding_box()["width"] / 0.93 * 25.4 / 96
    first = next(at for at, text in enumerate(pages) if text.startswith(headings[0]))
    first_cards = len(pages) - len(cards)
    assert all(text.startswith(tuple(headings)) for text in pages[first:first_cards])
    assert all(text.endswith(heading) for text, heading in zip(pages[first_cards:], cards, strict=True))
    assert square >= (28 if game == "switch_house" else 17)  # a large pyramid, or a small one as a pawn


@pytest.mark.slow
def test_the_primary_types_a_question_of_their_own(serve, device, tmp_path):
    server = serve("race_typed_questions", "--humans", "Ann,Bo,Cy", "--seed", 1, "--save", tmp_path / "game.json")
    pages = [device(server, name).page for name in ("Ann", "Bo", "Cy")]
    for page in pages:
        page.wait_for_selector("#seat0", state="attached")
    (typing,) = (page for page in pages if page.locator("#writing").is_visible())
    typing.wait_for_selector("#dock:not([aria-disabled])")
    typing.get_by_label("Your own this").fill("<b>Tea</b>")
    assert typing.locator("#writing > :not(button)").all_text_contents() == [
        "Would you rather ",
        "this",
        ", or ",
        "that",
        "?",
    ]
    typing.keyboard.press("Enter")  # which only goes on to the next box
    typing.keyboard.type("Coffee\n")
    for page in pages:
        page.get_by_role("button", name="<b>Tea</b>").wait_for()
    assert records.read(tmp_path / "game.json").moves[-1].texts == ("<b>Tea</b>", "Coffee")


def test_a_picture_is_shown_and_runs_nothing(serve, device, write):
    script = "<script>top.ran = true</script>"
    write(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1">{script}<rect width="1" height="1"/></svg>',
        "gem.svg",
    )
    rules = 'game "Gems"\nplayers 1\npiece Gem\npile gems of Gem = Gem\nlook Gem = picture("gem.svg")\n'
    rules += "turn: may take\naction take(gem in gems): remove gem\nwin rich when gems is empty\n"
    ann = device(serve(write(rules), "--humans", "Ann"), "Ann")
    ann.await_choice_or_end()
    load = "(image) => Object.assign(new Image(), { src: image.href.baseVal }).decode().then(() => true)"
    assert ann.page.locator("#gallery image").evaluate(load)
    assert ann.page.locator("#middle use").bounding_box()["width"] > 20
    assert ann.page.evaluate("window.ran") is None


MOTTO = """game "Motto"
players 2
piece Card(number in 1 to 2) called "The long motto number {{number}}" drawn as card
value motto in Card = Card(1)
board field of Card = grid 3 by 3
turn:
  say "{line}"
  must wait
action wait: say "Done."
end over when turn_number is 9
"""


@pytest.mark.parametrize(("line", "is_shown"), [("It says: {motto}", False), ("The long motto number 10.", True)])
def test_a_card_gives_way_on_a_phone_only_if_the_news_reads_out_that_card(serve, device, write, line, is_shown):
    rules = write(MOTTO.format(line=line))
    ann = device(serve(rules, "--humans", "Ann,Bo"), "Ann")
    ann.await_choice_or_end()
    card = ann.page.locator("#middle .wording")
    assert (card.count(), card.is_visible()) == (1, is_shown)
