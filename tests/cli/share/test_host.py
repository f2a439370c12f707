"""The Python side of a shared page, run here without a browser."""

import json
import subprocess
import sys

import pytest
from attrs import asdict
from publishing import BIDS

from gdl import limits
from gdl.cli.share import testing, third_party
from gdl.cli.share.gathering import gather
from gdl.cli.share.host import Host
from gdl.cli.share.shelf import SharedGame, Shelf
from gdl.cli.table.seating import Setup
from gdl.interpreter.bots.factory import factory_for
from gdl.interpreter.bots.tuning_cache import decoded
from gdl.interpreter.runtime.compiled import CompiledGame

TITLE = 'variant "Ours" of "bids.gdl"\n'


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bids")
    (folder / "bids.gdl").write_text(BIDS)
    (folder / "long.gdl").write_text('variant "Long" of "bids.gdl"\nchange rounds = 9\n')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GDL_ENGINE", "reference")
        shared = gather(Setup.of(str(folder / "bids.gdl")), lambda *_: None)
    return SharedGame.from_json(json.loads(json.dumps(asdict(shared))))


class Page:
    def __init__(self, game, saved, scratch):
        self.host, self.state, self.saved = Host(game, saved, scratch), {}, saved
        self.trouble = self.post("screen")["trouble"]

    def post(self, path, status=200, **body):
        """Sends a request, and lets every timer run."""
        request, replies = json.dumps({"number": 1, "path": path, "body": body}), []
        while True:
            done = json.loads(self.host.step(request))
            news, request = done["news"] or {}, None
            self.state = news if news.get("fresh") else self.state | news
            self.saved, replies = done.get("saved", self.saved), replies + done["replies"]
            if done["wait"] is None:
                break
        assert [each["status"] for each in replies] == [status], replies
        return replies[0]["answer"]

    def start(self, *names):
        for name in names:
            self.post("sit", name=name)
        self.post("start")
        return self

    def move(self, option):
        if self.state["sharing"] and self.state["sharing"]["must_pass"]:
            self.post("pass", seat=self.state["seat"])
        self.post("move", ticket=self.state["choice"]["ticket"], option=option)


@pytest.fixture
def visit(game, tmp_path, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    return lambda saved=None: Page(game, saved or {}, tmp_path / "scratch.json")


def test_a_game_goes_on_from_what_was_saved_and_its_record_opens_in_a_terminal(visit, write, run):
    page = visit()
    page.post("variant", variant=0, on=True)
    page.post("level", level="hard", status=422)
    page.start("Ann").move(0)
    again = visit(page.saved)
    assert (again.state["title"], again.state["you"]) == ("Bids <i> + Long", "Ann")
    assert again.host.room.table.match.record.moves == page.host.room.table.match.record.moves
    assert again.post("hint")["option"] == 2
    assert "Winner: Bot 1" in run("play", "--resume", write(again.saved["record"], "game.json"), answers=["1"] * 9)


def test_after_a_reload_a_shared_device_shows_no_secret_until_it_is_passed(visit):
    page = visit().start("Ann", "Bo")
    page.move(1)
    page.post("pass", seat=1)
    again = visit(page.saved)
    assert again.state["sharing"] == {"must_pass": True, "private": False} and again.state["choice"] is None


def test_the_table_follows_a_house_rule_and_keeps_the_last_that_worked(visit):
    page = visit()
    page.post("setting", name="rounds", value="2")
    page.start("Ann").move(2)
    answer = page.post("rule", text=f"{TITLE}change rounds = 1\n")
    assert "end the game sooner" in answer["outcome"] and page.state["over"]
    text = f"{TITLE}# 🎲\nchange round = 5\n"
    [mark] = page.post("rule", text=text)["marks"]
    assert text.encode("utf-16-le")[2 * mark["from"] : 2 * mark["to"]].decode("utf-16-le") == "round"
    assert "Did you mean `rounds`?" in mark["message"] and page.saved["rule"].endswith("= 1\n")
    page.post("rule", text=f"{TITLE}change rounds = 5\n")
    assert page.state["choice"] and visit(page.saved).host.room.table.game.settings == {"rounds": "5"}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("change rounds = 5\n", "error"),
        (BIDS, "error"),
        ('variant "Ours" of "/etc/other.gdl"\n', "this page has no file"),
        ('variant "Ours" of chess\n', "this page has no file"),
        (TITLE + "#" * limits.RULE_FILE_BYTES, "larger than the limit"),
    ],
    ids=["no title", "a game", "a path", "another game", "too long"],
)
def test_a_house_rule_that_does_not_work_is_refused_in_the_editor_and_in_a_link(visit, game, text, complaint):
    assert complaint in json.dumps(visit().post("rule", text=text)["errors"])
    page = visit({"rule": text, "variants": [game.rule_file], "settings": {}, "players": None})
    assert page.trouble and page.state["title"] == "Bids <i>" and page.saved["title"] is None


def test_a_link_brings_a_house_rule_that_can_be_turned_off(visit, game):
    rule = f"{TITLE}use best_of_three\n"
    page = visit({"rule": rule, "variants": ["long.gdl", game.rule_file], "settings": {}, "players": 3})
    assert page.saved["title"] == "Ours" and [each["on"] for each in page.state["picks"]["variants"]] == [True, True]
    page.post("variant", variant=0, on=False)
    assert page.saved["title"] is None and page.state["title"] == "Bids <i> + Long"


def test_a_tuning_is_lent_only_to_rules_of_its_shape(game):
    shelf = Shelf(game)

    def tunings(lines):
        files = shelf.open(game.file, [game.rule_file], shelf.house_rule(TITLE + lines))
        factory = factory_for(CompiledGame(files, files.model(3)), native=False)
        return shelf.tuning_for(factory).score_scale, factory.untuned.score_scale

    ours, untuned = tunings('before offer(number):\n  needs number is not 2 else "not two"\n')
    assert ours == decoded(game.tunings[1].tuning).score_scale != untuned
    ours, untuned = tunings("change score = 0 - my points\n")
    assert ours == untuned


@pytest.mark.parametrize(
    ("lines", "passed", "told"),
    [
        ("sometimes never = played > 50\n", True, "`never` did not happen"),
        ("always low = every one in players has one's points < 6\n", False, "With 2 players, in 2 turns:"),
        ("after offer:\n  set my points = my points + 3\n", False, "remove modest"),
    ],
)
def test_a_test_plays_for_its_time_and_tells_a_failing_game(game, monkeypatch, lines, passed, told):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    shelf = Shelf(game)
    files = shelf.open(game.file, [game.rule_file], shelf.house_rule(TITLE + lines))
    verdict = testing.verdict(files, {}, 0.3 if "always" not in lines else 60, lambda *_: None)
    assert verdict["passed"] == passed and told in verdict["report"], verdict


IN_A_PAGE = """
import json, random, sys, threading
sys.path.append("python.zip")
threading.Thread.start = None
from gdl.cli.share import host, testing
host.warm_up()
game, state, rng = open("game.json").read(), {}, random.Random(1)
step = host.open_table(game, "{}")
def post(path, **body):
    done = json.loads(step(json.dumps({"number": 1, "path": path, "body": body})))
    while True:
        state.update((done["news"] or {}) | {"saved": done.get("saved") or state.get("saved")})
        assert all(each["status"] == 200 for each in done["replies"]), done["replies"]
        if done["wait"] is None:
            return
        done = json.loads(step(None))
post("sit", name="Ann")
post("start")
has_asked = False
while not state["over"]:
    post("move", ticket=state["choice"]["ticket"], option=rng.randrange(len(state["choice"]["options"])))
    if state["choice"] and not has_asked:
        has_asked = True
        post("why", words="")
        post("hint")
        post("example")
assert not state["trouble"], state["trouble"]
post("rule", text=json.loads(game)["suggestions"] + "always brief = turn_number < 2")
print(state["status"], testing.run(game, json.dumps(state["saved"]), lambda *_: None))
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["switch_house", "race_to_the_top"])
def test_a_whole_game_and_a_test_need_nothing_but_the_archive_and_no_thread(name, tmp_path, monkeypatch):
    """This Python has no site-packages, so it fails as a page would if NumPy comes back onto the path."""
    monkeypatch.setenv("GDL_ENGINE", "reference")
    monkeypatch.setattr("gdl.cli.browser.lobby.Lobby.variants", [])
    (tmp_path / "game.json").write_text(json.dumps(asdict(gather(Setup.of(name, players=3), lambda *_: None))))
    (tmp_path / "python.zip").write_bytes(third_party.python_archive())
    monkeypatch.delenv("GDL_ENGINE")
    command = [sys.executable, "-I", "-S", "-c", IN_A_PAGE]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
    assert "Winner: " in done.stdout and "`brief` does not hold" in done.stdout, done.stderr
