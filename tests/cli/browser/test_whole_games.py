"""Games played to their end in real Chromium."""

import json
import random
import re

import pytest
from browsing import TELEVISION

from gdl.cli.table.chronicle import Chronicle
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.match import find
from gdl.interpreter.runtime.restoring import restore

pytestmark = pytest.mark.slow
NAMES = ["Ann", "Bo", "Cy"]


class Referee:
    """Follows the record, to know whose move it is and what is secret."""

    def __init__(self, path):
        self.path, self.match = path, restore(records.read(path))
        self.chronicle = Chronicle(self.match)

    def catch_up(self):
        for move in records.read(self.path).moves[len(self.match.entries) - 1 :]:
            self.match.play(find(self.match.state, move), move)
        return self.match.state

    def story(self, seat):
        reader = self.match.game.everyone if seat is None else 1 << seat
        self.chronicle.catch_up()
        return self.match.game.wording.story([said.line for said in self.chronicle.said], reader)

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
            assert not any("<figcaption>choice" in json.loads(frame).get(f"seat{owner}", "") for frame in frames)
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
            devices[seat].choose(rng.choice(labels))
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
        each.page.locator("#status").get_by_text(f"Winner: {NAMES[state.result.winners[0]]}").wait_for()
        assert each.page.locator("#story p").all_text_contents() == referee.story(reader)
        everything = " ".join([*each.frames, *each.responses])
        assert [seat for seat, token in tokens.items() if token in everything] == [reader] * (reader is not None)
        assert str(seed) not in everything and "checksum" not in everything
    assert moves > 12 and (secrets > 0) == (game != "switch_house")
    devices[2].press("Play another game")
    devices[0].page.locator("#status").get_by_text("Winner:").wait_for(state="hidden")


@pytest.mark.parametrize("players", [3, 5, 10])
@pytest.mark.parametrize("game", ["switch_house", "race_to_the_top"])
def test_at_every_choice_a_phone_shows_the_news_the_roll_and_the_options(serve, device, tmp_path, game, players):
    record, rng = tmp_path / "game.json", random.Random(players)
    server = serve(game, "--humans", "Ann", "--players", players, "--bot", "random", "--seed", 2, "--save", record)
    ann, referee = device(server, "Ann"), Referee(record)
    choices = vital = 0
    while ann.await_choice_or_end():
        state = referee.catch_up()
        ann.check_screen()
        told = ann.story_since_last_choice()
        shown = ann.page.locator("#news").text_content()
        for line in filter(re.compile(r"steals Ann's|guessed (right|that)").search, told):
            vital += 1
            assert line in shown
        assert not told or told[-1] in shown or "chooses" in told[-1]
        if game == "switch_house" and not referee.match.question:
            size, color = (entry.move.label for entry in referee.match.entries[-2:])
            faces = [f"size die: {size}", f"color die: {color}"]
            assert ann.page.locator("#rolls title").all_text_contents() == faces
        assert ann.page.locator("#decline").is_visible() == ("Decline" in map(str, state.options(0)))
        ann.choose_at_random(rng)
        choices += 1
    winner = referee.match.game.names[referee.catch_up().result.winners[0]]
    assert ann.page.locator("#status").text_content() == f"Winner: {winner}"
    assert choices > 5 and vital > 0
    assert ann.page.locator(".won:visible").count() >= (5 if game == "switch_house" else 0)
    device(server, viewport=TELEVISION).check_television()
    print(f"{game}, {players} players: {choices} choices")
