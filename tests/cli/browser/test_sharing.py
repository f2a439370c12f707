"""Several people on one device. The room has no server, so this holds inside a page too."""

import pytest
from hosting import InlineExecutor, MemoryStore

from gdl.cli.browser.handlers import handle
from gdl.cli.browser.lobby import Lobby
from gdl.cli.browser.pages import Feed, Pages
from gdl.cli.browser.protocol import Refused
from gdl.cli.browser.room import Room
from gdl.cli.browser.seats import SeatTokens
from gdl.cli.table.seating import Setup

TABLE = "seat0", "seat1", "middle"


class SharedDevice:
    def __init__(self, game, *names):
        self.room = Room(Lobby(Setup.of(game, seed=1)), SeatTokens(), 0, MemoryStore(), InlineExecutor())
        self.token = None
        for name in names:
            self.token = self.post("/sit", name=name, share=self.token is not None)["token"]
        self.post("/start")
        self.pages = Pages(self.room)

    def post(self, route, **body):
        answers = []
        handle(self.room, route, {"token": self.token, **body}, lambda answer: answers.append(answer()))
        return answers[0]

    def look(self, is_seated=True):
        return Feed(self.pages, {"token": self.token if is_seated else None}, lambda: None).next_message()

    def move(self):
        self.post("/move", ticket=self.look()["choice"]["ticket"], option=0)


def test_with_no_secret_the_device_turns_to_each_person_and_undo_is_for_the_last():
    device = SharedDevice("tic_tac_toe", "Ann", "Bo")
    device.move()
    page = device.look()
    assert (page["you"], page["status"]) == ("Bo", "Bo's turn.") and page["choice"]["prompt"].startswith("Bo: ")
    device.post("/undo")
    assert device.look()["you"] == "Ann" and device.room.table.match.choices_made(0) == 0


@pytest.mark.parametrize("game", ["kuhn_poker", "hearts", "race_to_the_top"])
def test_nothing_secret_is_sent_until_the_device_is_passed_on(game):
    names = {"kuhn_poker": "AB", "hearts": "ABCD", "race_to_the_top": "ABC"}[game]
    device = SharedDevice(game, *names)
    for seat in range(2):
        page, public = device.look(), device.look(is_seated=False)
        assert (page["seat"], page["choice"], page["sharing"]["must_pass"]) == (seat, None, True)
        assert [page[key] for key in ("story", *TABLE)] == [public[key] for key in ("story", *TABLE)]
        for route in ("/hint", "/why", "/move"):
            with pytest.raises(Refused, match=f"Pass the device to {names[seat]}"):
                device.post(route, words="", ticket=device.room.ticket(seat), option=0)
        device.post("/pass", seat=seat)
        assert game == "race_to_the_top" or device.look()[f"seat{seat}"] != public[f"seat{seat}"]
        while device.look()["sharing"]["private"]:
            device.move()


def test_a_person_looks_out_of_turn_but_only_at_a_seat_of_that_device():
    device = SharedDevice("hearts", "Ann", "Bo")
    device.post("/pass", seat=1)
    assert (device.look()["you"], device.look()["sharing"]["private"]) == ("Bo", True)
    device.post("/pass")
    assert device.look()["sharing"] == {"must_pass": True, "private": False}
    with pytest.raises(Refused, match="does not hold that seat"):
        device.post("/pass", seat=2)
    with pytest.raises(Refused, match="does not hold a seat"):
        device.post("/sit", seat=0, share=True, token="made up")
