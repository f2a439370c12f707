"""The pages, in real Chromium."""

import io
import json
import random
import re

import pypdf
import pytest

from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.match import Match, find
from gdl.loading.files import bundled

NAMES = ["Ann", "Bo", "Cy"]
PHONE = {"width": 360, "height": 740}
CLASSICS = [name for name, path in bundled().items() if path.parent.name == "classics"]


class Device:
    """A browser of its own, which keeps all that it is sent."""

    def __init__(self, chromium, server, name=None):
        self.page, self.frames, self.responses, self.errors = chromium.new_page(viewport=PHONE), [], [], []
        self.page.set_default_timeout(60_000)
        self.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: self.frames.append(frame)))
        self.page.on("requestfinished", self._keep)
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("console", lambda line: self.errors.append(line.text) if "Content Security" in line.text else None)
        self.address = server.address
        self.page.goto(server.address)
        if name:
            self.press(f"Play as {name}")
            self.page.wait_for_selector("body.seated")

    def _keep(self, request):
        assert request.url.startswith(self.address)
        self.responses.append(request.response().text())

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def await_story(self, lines):
        self.page.wait_for_selector(f"#story p:nth-child({lines})", state="attached")

    def offered(self):
        return self.page.locator("#options button")


@pytest.fixture
def device(chromium):
    opened = []
    yield lambda *arguments: opened.append(Device(chromium, *arguments)) or opened[-1]
    for each in opened:
        each.page.remove_listener("requestfinished", each._keep)
        each.page.context.close()
    assert [error for each in opened for error in each.errors] == []


class Referee:
    """Follows the record, to know whose move it is and what is secret."""

    def __init__(self, path):
        self.path, self.match = path, Match.restore(records.read(path))

    def catch_up(self):
        for move in records.read(self.path).moves[len(self.match.entries) - 1 :]:
            self.match.play(find(self.match.state, move), move)
        return self.match.state

    def story(self, seat):
        reader = self.match.game.everyone if seat is None else 1 << seat
        return [line for entry in self.match.entries for line in self.match.game.wording.story(entry.events, reader)]

    def check(self, frames, seat):
        """The frames are those that came since the last move."""
        state, known, checked = self.match.state, " ".join(self.story(seat)), 0
        components = {component.name for component in self.match.game.model.components}
        for owner in set(range(3)) - {seat} if "pocket" in components else ():
            for card in state.view(owner).look("pocket"):
                checked += str(card) not in known
                assert str(card) in known or str(card) not in " ".join(frames)
        for owner in set(range(3)) - {seat, *state.to_move} if state.branches else ():
            checked += 1
            assert not any(
                re.search("<b>(first|second)</b>", json.loads(frame).get(f"seat{owner}", "")) for frame in frames
            )
        return checked


@pytest.mark.parametrize("game", ["switch_house", "race_to_the_top", "race_pocket_card"])
def test_three_browsers_play_to_a_win_through_a_reload_and_a_restart(serve, device, tmp_path, game):
    seed, record, rng = 880_000_000_417, tmp_path / "game.json", random.Random(1)
    server = serve(game, "--humans", ",".join(NAMES), "--seed", seed, "--save", record)
    devices = {seat: device(server, name) for seat, name in enumerate(NAMES)} | {None: device(server)}
    referee, moves, secrets = Referee(record), 0, 0
    while not (state := referee.catch_up()).is_over:
        seat = rng.choice(state.to_move or [0])
        labels = [str(option) for option in state.options(seat) if option.action != "decline"] or NAMES
        marks = {each: len(devices[each].frames) for each in devices}
        with devices[seat].page.expect_response("**/move") as answer:
            devices[seat].page.locator("#options").get_by_role("button", name=rng.choice(labels), exact=True).click()
        assert answer.value.ok
        state = referee.catch_up()
        for reader, each in devices.items():
            each.await_story(len(referee.story(reader)))
            while len(each.frames) == marks[reader]:
                each.page.wait_for_timeout(5)
            secrets += referee.check(each.frames[marks[reader] :], reader)
        moves += 1
        if moves == 6:
            devices[1].page.reload()
        if moves == 12:
            server.kill()
            devices[0].page.wait_for_selector("#notice:visible")
            server = serve("--resume", record)
            for each in devices.values():
                each.page.wait_for_selector("#notice", state="hidden")
    tokens = {seat: json.loads(devices[seat].page.evaluate("sessionStorage.token")) for seat in range(3)}
    for reader, each in devices.items():
        each.page.get_by_text(f"Winner: {NAMES[state.result.winners[0]]}").wait_for()
        assert each.page.locator("#story p").all_text_contents() == referee.story(reader)
        everything = " ".join([*each.frames, *each.responses])
        assert [seat for seat, token in tokens.items() if token in everything] == [reader] * (reader is not None)
        assert str(seed) not in everything and "checksum" not in everything
    assert moves > 12 and (secrets > 0) == (game != "switch_house")
    devices[2].press("Play another game")
    devices[0].page.get_by_text("Winner:").wait_for(state="hidden")


def test_a_move_is_made_by_tapping_a_piece_and_then_a_square(serve, device):
    page = device(serve("breakthrough", "--humans", "Ann,Bo"), "Ann").page
    page.wait_for_selector(".lit")
    assert page.locator(".lit").count() == 8
    page.get_by_role("button", name="d2", exact=True).click()
    assert sorted(each.get_attribute("data-name") for each in page.locator(".lit").all()) == ["c3", "d3", "e3"]
    page.get_by_role("button", name="e3", exact=True).click()
    page.locator("#story").get_by_text("Ann moves from d2 to e3.").wait_for()


def test_cards_are_picked_by_keyboard_in_any_order(serve, device, tmp_path):
    page = device(
        serve("hearts", "--humans", "Ann,Bo", "--bot", "random", "--save", tmp_path / "game.json"), "Ann"
    ).page
    page.wait_for_selector(".lit")
    cards = [page.locator(".lit").nth(at).get_attribute("data-name") for at in (12, 0, 6)]
    for card in cards:
        page.get_by_role("button", name=card, exact=True).press("Enter")
    page.wait_for_selector("#choice", state="hidden")
    (passed,) = (move.label for move in records.read(tmp_path / "game.json").moves if move.seat == 0)
    assert all(card in passed for card in cards)


@pytest.mark.parametrize("game", CLASSICS)
def test_one_tab_plays_each_classic_against_bots_on_a_phone(serve, device, game):
    ann = device(serve(game, "--bot", "random", "--seed", 1))
    ann.page.get_by_label("Your name").fill("Ann")
    ann.press("Join")
    ann.press("Everyone is here: start")
    ann.offered().first.click()
    ann.await_story(1)
    assert ann.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_names_and_card_text_stay_text(serve, device, write):
    write('this,that\n"<img src=x onerror=alert(1)>",</text><b>bold</b>\n', "sly.csv")
    rules = write('variant "<i>V</i>" of race_to_the_top\nchange Question from "sly.csv"')
    name = "<u>\"Ann'&amp;"
    page = device(serve(rules, "--humans", name, "--bot", "random"), name).page
    page.get_by_role("button", name="<img src=x onerror=alert(1)>").wait_for()
    assert page.locator("img, u, h1 i, svg b").count() == 0
    assert page.locator("#seat0 h2 span").text_content() == name


def test_a_closed_tab_gets_its_seat_back(serve, device):
    ann = device(server := serve("tic_tac_toe", "--humans", "Ann,Bo"), "Ann")
    ann.page.evaluate("sessionStorage.clear()")
    ann.page.goto(server.address)
    ann.press("Back to Ann's seat")
    ann.offered().first.wait_for()


@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize("game", ["switch_house", "race_to_the_top"])
def test_each_sheet_of_a_kit_fits_one_page(chromium, run, tmp_path, game, paper):
    run("print", game, "--out", tmp_path / "kit.html", "--seed", 1)
    with chromium.new_page() as page:
        page.goto((tmp_path / "kit.html").as_uri())
        headings = page.locator(".sheet > h2, .cutouts > h2").all_text_contents()
        pages = [
            " ".join(each.extract_text().split()) for each in pypdf.PdfReader(io.BytesIO(page.pdf(format=paper))).pages
        ]
        square = page.locator(".sheet [data-key]").nth(1).bounding_box()["width"] / 0.93 * 25.4 / 96
    first = next(at for at, text in enumerate(pages) if text.startswith(headings[0]))
    assert all(text.startswith(tuple(headings)) for text in pages[first:])
    assert square >= (28 if game == "switch_house" else 17)  # a large pyramid, or a small one as a pawn
