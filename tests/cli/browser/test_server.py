"""The browser table's routes, against a real server."""

import json
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import Client, Server
from support import gdl
from websockets.exceptions import ConnectionClosed, InvalidStatus

from gdl.cli.browser.guards import BURST, LARGEST_REQUEST, Guards
from gdl.interpreter.runtime import records

NOUGHTS = ["tic_tac_toe", "--humans", "Ann,Bo"]
RACE = ["race_to_the_top", "--humans", "Ann,Bo,Cy", "--seed", 1]


def choices(record):
    return [(move.seat, move.label) for move in records.read(record).moves if move.seat is not None]


def test_people_join_by_name_and_bots_fill_the_other_seats(serve):
    server = serve("race_to_the_top", "--bot", "random")
    assert server.post("start")[0] == 403
    quitter, ann = server.sit(name="Zed"), server.sit(name="Ann")
    assert server.post("sit", name="ann") == (
        422,
        {"reason": "Two players are called `Ann`. Give each a name of their own."},
    )
    server.post("leave", token=quitter.token)
    assert server.post("start", token=ann.token)[0] == 200
    screen = ann.until(lambda screen: screen.get("due") == [0])
    assert (screen["you"], "Bot 2" in screen["seat2"]) == ("Ann", True)
    assert server.post("sit", name="Late")[0] == server.post("sit", seat=1)[0] == 409


def test_a_stale_doubled_or_illegal_move_is_refused_and_changes_nothing(serve, tmp_path):
    server = serve(*NOUGHTS, "--save", record := tmp_path / "game.json")
    ann, bo = server.sit(seat=0), server.sit(seat=1)
    first = ann.choice["ticket"]
    assert bo.move(ticket=first) == (409, {"reason": "You have no choice to make now."})
    assert ann.move(9) == ann.move(-1) == (422, {"reason": "That is not one of your 9 options."})
    assert server.post("move", token="guess", ticket=first, option=0)[0] == 403
    assert server.post("sit", seat=0)[0] == server.post("start", token=ann.token)[0] == 409
    assert [ann.move(ticket=first)[0] for _ in range(2)] == [200, 409]
    bo.move()
    assert "earlier choice" in ann.move(ticket=first)[1]["reason"]
    assert choices(record) == [(0, "Mark a1"), (1, "Mark b1")]


def test_ten_answers_at_the_same_moment_all_count(serve, tmp_path):
    server = serve("race_to_the_top", "--humans", 10, "--save", record := tmp_path / "game.json")
    clients = [server.sit(seat=seat) for seat in range(10)]
    with ThreadPoolExecutor(10) as threads:
        assert [status for status, _ in threads.map(Client.move, clients)] == [200] * 10
    assert sorted(seat for seat, _ in choices(record)) == list(range(10))


def test_what_others_are_sent_is_the_same_whatever_a_sealed_answer_is(serve, tmp_path):
    def heard(answer):
        (folder := tmp_path / str(answer)).mkdir()
        server = serve(*RACE, "--with", "race_honest_primary", "--save", folder / "game.json")
        seats = [server.sit(seat=seat) for seat in range(3)]
        listeners = [Client(server), Client(server, seats[2].token)]
        label = seats[0].choice["options"][answer]["label"]
        seats[0].move(answer)
        for listener in listeners:
            listener.until(lambda screen: screen["due"] == [1, 2])
        assert f"<b>{label}</b>" in seats[0].until(lambda screen: screen["due"] == [1, 2])["seat0"]
        return [[{**message, "invitation": None} for message in listener.received] for listener in listeners]

    assert heard(0) == heard(1)


def test_the_terminal_and_the_server_resume_each_others_games(serve, tmp_path):
    gdl("play", *NOUGHTS, "--save", record := tmp_path / "game.json", stdin="a1\nb1\n")
    server = serve("--resume", record, "--port", 0)
    ann = server.sit(seat=0)
    ann.move([option["label"] for option in ann.choice["options"]].index("Mark a2"))
    for rival in (["--resume", record], [*NOUGHTS, "--save", record]):
        assert "being played by another gdl" in gdl("play", *rival).stderr
    server.kill()
    assert gdl("play", "--resume", record, stdin="b2\na3\n").stdout.endswith("Winner: Ann\n")


def test_a_restarted_server_has_its_port_its_seats_and_the_same_tickets(serve):
    server = serve(*NOUGHTS)
    ann = server.sit(seat=0)
    server.kill()
    again = serve("--resume")
    assert again.port == server.port
    assert again.post("move", token=ann.token, ticket=ann.choice["ticket"], option=0)[0] == 200
    again.kill()
    assert Client(serve("--resume", "--reseat"), ann.token).screen["you"] is None


def test_another_game_keeps_the_seats_and_the_first_record(serve, tmp_path):
    server = serve("kuhn_poker", "--humans", "Ann,Bo", "--save", record := tmp_path / "game.json")
    ann, bo = server.sit(seat=0), server.sit(seat=1)
    ticket = ann.choice["ticket"]
    ann.move(1)
    bo.move(1)
    assert bo.until(lambda screen: screen["again"])["status"] == "Winner: Ann"
    assert server.post("start", token=bo.token)[0] == 200
    assert bo.until(lambda screen: not screen["again"])["story"] == {"from": 0, "lines": []}
    assert ann.move(ticket=ticket)[0] == 409
    assert choices(record) == [(0, "Bet 1"), (1, "Fold")]


def test_an_error_in_the_rules_is_shown_without_its_secret(serve, write):
    rules = write('variant "V" of kuhn_poker\nafter check: set my stake = 1000 + position(my strength, Rank)\n')
    server = serve(rules, "--humans", "Ann,Bo")
    server.sit(seat=0).move()
    trouble = Client(server).screen["trouble"]
    assert "stake cannot be (hidden)" in trouble and not re.search(r"100[123]", trouble)


def test_a_move_that_cannot_be_saved_is_not_made(serve, tmp_path):
    (folder := tmp_path / "gone").mkdir()
    server = serve(*NOUGHTS, "--save", folder / "game.json")
    ann = server.sit(seat=0)
    folder.rename(tmp_path / "elsewhere")
    assert ann.move()[0] == 500
    folder.mkdir()
    assert ann.move()[0] == 200


@pytest.mark.skipif(os.name != "posix", reason="needs Unix's signals")
@pytest.mark.parametrize(("how", "status"), [("SIGINT", 130), ("SIGTERM", -15)])
def test_a_server_that_is_stopped_leaves_one_file(serve, tmp_path, how, status):
    server = Server(*NOUGHTS, "--port", 0, "--save", record := tmp_path / "game.json")
    server.sit(seat=0).move()
    server.process.send_signal(signal.Signals[how])
    server.process.communicate(timeout=60)
    assert (server.process.returncode, list(tmp_path.glob("game.*"))) == (status, [record])
    assert json.loads(record.read_bytes())["moves"] == [
        {"seat": 0, "choice": "Mark a1", "action": "mark", "parts": ['sheet["a1"]']}
    ]
    assert Client(serve("tic_tac_toe")).screen["lobby"] == (how == "SIGINT")  # only a kill is undone unasked


def test_options_say_what_to_tap(serve):
    server = serve("breakthrough", "--humans", "Ann,Bo")
    assert server.sit(seat=0).choice["options"][0] == {
        "label": "a2 to a3",
        "taps": ["square:field:8", "square:field:16"],
        "free": False,
    }


def test_the_guards(serve):
    server = serve(*NOUGHTS)
    assert server.address.startswith("http://127.0.0.1:")
    status, headers, _ = server.request("")
    assert status == 200 and "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert server.request("", Host="elsewhere.example")[0] == 400
    assert server.request("sit", {"seat": 0}, Origin="http://elsewhere.example")[0] == 403
    assert server.request("sit", {"seat": 0, "more": "x" * LARGEST_REQUEST})[0] == 413
    assert [server.request("sit", body)[0] for body in (b"[", b"[]", b"[" * 4000, {"seat": "0"}, {"seat": True})] == [
        400
    ] * 5
    assert server.request("../pyproject.toml")[0] == 404
    with pytest.raises(InvalidStatus):
        Client(server, origin="http://elsewhere.example")
    with pytest.raises(ConnectionClosed):
        Client(server, "x" * LARGEST_REQUEST)
    assert len(Client(server).screen["free"]) == 2


def test_requests_are_rationed_for_each_address(monkeypatch):
    guards, clock = Guards(None, lan=False), [0.0]
    monkeypatch.setattr("time.monotonic", lambda: clock[0])

    def status(address):
        refusal = guards._refusal({"client": (address, 1)}, {}, "localhost")
        return refusal.status if refusal else 200

    assert [status("one") for _ in range(BURST + 1)] == [200] * BURST + [429]
    assert status("other") == 200
    clock[0] += 1
    assert status("one") == 200


@pytest.mark.parametrize(
    ("host", "alone", "on_lan"),
    [
        ("localhost:8000", True, True),
        ("[::1]:80", True, True),
        ("192.0.2.7:8000", False, True),
        ("localhost.example", False, False),
        ("a; b", False, False),
    ],
)
def test_which_hosts_are_answered(host, alone, on_lan):
    assert [Guards(None, lan)._is_ours(host) for lan in (False, True)] == [alone, on_lan]


def test_a_busy_port_is_a_wrong_call_that_saves_nothing(serve, tmp_path):
    result = gdl("serve", *NOUGHTS, "--port", serve(*NOUGHTS).port, "--save", tmp_path / "other.json")
    assert (result.returncode, "Give another with --port" in result.stderr) == (2, True)
    assert not (tmp_path / "other.json").exists()


def test_no_token_is_kept_on_disk(serve, tmp_path):
    token = serve(*NOUGHTS).sit(seat=0).token
    kept = [path.read_text() for path in (tmp_path / "gdl-home").rglob("*.json")]
    assert len(token) >= 32 and any(json.loads(text).get("holders") for text in kept if "holders" in text)
    assert not any(token in text for text in kept)
