"""What happens around the moves, against a real server: the lobby, absences, undo and advice."""

import json

import pytest
from serving import Client

from gdl.cli.browser.lobby import Lobby
from gdl.cli.table import saves
from gdl.cli.table.seating import Setup
from gdl.interpreter.runtime import records

RACE = ["race_to_the_top", "--humans", "Ann,Bo,Cy", "--seed", 1]


def person(client, seat, **wanted):
    """Waits until the seat's person is so."""
    return client.until(lambda screen: wanted.items() <= screen["people"][seat].items())


def agree(client, agrees=True):
    proposal = client.until(lambda screen: screen["proposal"])["proposal"]
    assert proposal["asked"] and client.post("vote", proposal=proposal["number"], agree=agrees)[0] == 200
    client.until(lambda screen: screen["proposal"] != proposal)
    return proposal["text"]


def test_alone_against_bots_undo_goes_back_past_a_roll_and_the_same_roll_comes_again(serve):
    ann = serve("switch_house", "--humans", "Ann", "--bot", "random", "--seed", 1).sit(seat=0)
    assert ann.post("undo") == (409, {"reason": "There is no choice to take back."})
    ann.play()
    first = ann.choice
    ann.play()
    second = ann.choice
    assert ann.post("undo")[0] == 200
    assert ann.told("past a roll or a draw, and the same will come again")["choice"]["options"] == first["options"]
    assert ann.move(ticket=first["ticket"])[0] == 409  # a move that was delayed on the way does not undo the undo
    ann.play()
    assert ann.choice["options"] == second["options"]
    assert not any("taken back" in item["text"] for item in ann.screen["news"])


def test_among_people_undo_past_a_roll_needs_everyones_leave(serve, tmp_path):
    server = serve("pig", "--humans", "Ann,Bo,Cy", "--seed", 3, "--save", record := tmp_path / "game.json")
    ann, bo, cy = (server.sit(seat=seat) for seat in range(3))
    ann.play()
    ann.post("undo")
    assert agree(bo, False) == (
        "Ann asks to take back their last choice. That goes back past a roll or a draw, and the same will come again."
    )
    ann.told("Bo said no")
    ann.post("undo")
    agree(bo)
    assert len(records.read(record).moves) == 2
    cy.until(lambda screen: (screen["proposal"] or {}).get("number") == 2)
    agree(cy)
    assert not records.read(record).moves


@pytest.mark.slow
def test_a_seat_goes_to_a_bot_and_back_and_to_a_new_device_that_sees_no_sealed_answer(serve):
    server = serve(*RACE)
    ann, bo, cy = (server.sit(seat=seat) for seat in range(3))
    answer = f"<b>{bo.choice['options'][1]['label']}</b>"
    assert answer in bo.play(1)["seat1"]
    assert 'data-note="answered"' in ann.until(lambda screen: 1 not in screen["due"])["seat1"]
    assert "still has the table open" in ann.post("free", seat=1)[1]["reason"]
    assert server.post("free", seat=1)[0] == server.post("bot", seat=1, on=True)[0] == 403
    bo.socket.close()
    assert 'data-note="away"' in person(ann, 1, away=True)["seat1"]
    ann.post("free", seat=1)
    assert server.post("sit", seat=1)[0] == 409
    assert "free Bo's seat" in agree(cy)
    assert bo.post("undo")[0] == 403
    token = server.sit(seat=1).token
    cy.told("A new device has taken Bo's seat.")
    server.kill()
    server = serve("--resume")
    ann, new, cy = (Client(server, token) for token in (ann.token, token, cy.token))
    assert new.screen["you"] == "Bo" and answer not in json.dumps(new.received)
    assert new.screen["story"] == Client(server).screen["story"]
    ann.play()
    ann.post("bot", seat=2, on=True)  # Cy's page is open, so Cy is asked
    agree(cy)
    new.told("would rather")
    assert not any("sealed" in item["text"] for item in new.screen["news"])
    assert person(cy, 2, bot=True)["choice"] is None
    cy.post("bot", seat=2, on=False)
    ann.told("Cy is playing again.")


def test_those_asked_about_an_undo_are_told_when_secrets_come_to_be_seen(serve, write):
    rules = write(
        'game "Cups"\nplayers 3\neach player:\n  private value bean in 0 to 9 = 1\nturn: must wait, lift\n'
        'action wait: say "{me} waits."\naction lift: show my bean\nend over when turn_number is 9\n'
    )
    server = serve(rules, "--humans", "Ann,Bo,Cy")
    ann, bo, cy = (server.sit(seat=seat) for seat in range(3))
    ann.play(0), bo.play(0), ann.post("undo")
    assert "Secrets" not in agree(bo, True)
    bo.until(lambda screen: not screen["proposal"]["asked"])
    cy.play(1)
    bo.until(lambda screen: screen["proposal"]["asked"])
    assert all(agree(each, True).endswith("Secrets have been seen since that choice.") for each in (cy, bo))
    assert ann.told("Ann's last choice is taken back. Secrets have been seen since that choice.")


def test_an_undo_waits_for_nobody_who_is_away_and_does_not_keep_a_bot_out(serve):
    server = serve("pig", "--humans", "Ann,Bo,Cy", "--seed", 3)
    ann, bo, cy = (server.sit(seat=seat) for seat in range(3))
    ann.play(), ann.post("undo")
    assert "already asked to take back" in ann.post("undo")[1]["reason"]
    assert ann.post("bot", seat=1, on=True)[0] == 200
    bo.until(lambda screen: "let a bot play" in (screen["proposal"] or {}).get("text", ""))
    agree(bo)
    cy.socket.close()
    assert ann.told("the same will come again. Cy could not be asked.")["proposal"] is None
    assert "If you are Cy, ask another player to free your seat" in Client(server).screen["latecomer"]


def test_the_table_agrees_to_abandon_a_game_which_is_then_not_offered_again(serve):
    server = serve("tic_tac_toe", "--humans", "Ann,Bo")
    ann, bo = server.sit(seat=0), server.sit(seat=1)
    assert server.post("abandon")[0] == 403
    ann.play(), ann.post("abandon")
    agree(bo, False)
    assert not ann.told("Bo said no")["lobby"]
    ann.post("abandon")
    assert bo.post("vote", proposal=2, agree=True)[0] == 200
    assert bo.until(lambda screen: screen["lobby"])["last_result"] == "It was abandoned, at Ann's request."
    assert not saves.is_unfinished(saves.latest())
    server.kill()
    server = serve("tic_tac_toe", "--resume")
    assert Client(server, bo.token).screen["lobby"]
    assert "If that is you, remove the name" in server.post("sit", name="ann")[1]["reason"]


def test_naming_a_game_leads_back_to_its_unfinished_one(serve, write):
    text = 'variant "Ours" of tic_tac_toe\n'
    first = [rules := write(text), "--humans", "Ann,Bo"]
    ann = (server := serve(*first)).sit(seat=0)
    ann.play(), server.sit(seat=1)
    assert Client(other := serve(rules)).screen["lobby"]  # the game is still being served
    other.kill()
    serve("pig", "--humans", "Cy,Di").kill()
    for command in (first, [rules], [rules, "--resume"]):
        server.kill()
        server = serve(*command)
        assert "--resume --reseat" in Client(server).screen["latecomer"]
        assert Client(server, ann.token).screen["may_undo"]
    for edited, flags in ((text, ["--seed", 1]), (f"{text}# An edit\n", [])):
        server.kill()
        server = serve(write(edited), *flags)
        assert Client(server).screen["lobby"] and "gdl serve --resume " in server.errors.read_text()


def test_the_lobby_picks_the_level_of_the_bots_but_no_other_kind(serve):
    server = serve("tic_tac_toe")
    ann = server.sit(name="Ann")
    assert ann.screen["picks"]["level"] == "normal"
    assert server.post("level", level="os:system") == (422, {"reason": "Bots can be easy, normal or hard."})
    assert server.post("level", level="easy")[0] == 200
    assert ann.until(lambda screen: screen["picks"]["level"] == "easy")


def test_the_lobby_removes_a_name_picks_the_rules_and_survives_a_restart(serve):
    server = serve("switch_house", "--bot", "random")
    zed, ann = server.sit(name="Zed"), server.sit(name="Ann")
    assert [server.post("remove", name="Zed")[0] for _ in range(2)] == [200, 409]
    assert zed.until(lambda screen: not screen["you"])["people"][0]["name"] == "Ann"
    titles = [each["title"] for each in ann.screen["picks"]["variants"]]
    assert "Bump" not in titles
    assert server.post("variant", variant=titles.index("Free center"), on=True)[0] == 200
    assert server.post("setting", name="goal", value="rows")[0] == server.post("players", players=4)[0] == 200
    assert "goal cannot be `up`" in server.post("setting", name="goal", value="up")[1]["reason"]
    assert server.post("players", players=2)[0] == server.post("variant", variant=99, on=True)[0] == 422
    for command in (["switch_house", "--bot", "random", "--port", server.port], ["--resume"]):
        server.kill()
        server = serve(*command)
        ann = Client(server, ann.token)
        assert ann.screen["you"] == "Ann" and "Free center" in ann.screen["title"]
    ann.post("start")
    screen = ann.until(lambda screen: not screen["lobby"])
    assert screen["title"].endswith("(goal = rows)") and len(screen["order"]) == 4
    assert server.post("remove", name="Ann")[0] == server.post("players", players=5)[0] == 409
    assert "every seat is taken" in server.post("sit", name="Late")[1]["reason"]


def lobby_of(game):
    """Gives a lobby, and a function that ticks or unticks a variant by its title."""
    lobby = Lobby(Setup.of(str(game)))
    titles = [each.title for each in lobby.variants]
    return lobby, lambda title, on=True: lobby.pick_variant(titles.index(title), on)


def test_the_latest_of_a_setting_and_a_variant_decides():
    lobby, tick = lobby_of("switch_house")

    def picked():
        return lobby.setup.model.settings["goal"].value, [each.title for each in lobby.variants if lobby.has(each)]

    everything, _ = picked()
    for goal in ("rows", everything):
        lobby.pick_setting("goal", goal)
    tick("Long game")
    assert picked() == ("columns", ["Long game"])
    lobby.pick_setting("goal", "columns")
    tick("Long game", on=False)
    assert picked() == (everything, [])
    tick("Long game")
    lobby.pick_setting("goal", "rows")
    assert picked() == ("rows", [])
    tick("Free center")
    assert picked() == ("rows", ["Free center"])


def test_a_variant_takes_the_place_of_any_earlier_pick_that_it_decides(write):
    game = write(
        'game "Count"\nplayers 2 to 4\nrule usual = 5\nsetting goal in 1 to 9 = usual\n'
        'turn: must wait\naction wait: say "Hm."\nend over when turn_number is goal\n'
    )
    for title, line in {"Same": "change goal = 5", "Indirect": "change usual = 7", "Duel": "replace players 2"}.items():
        write(f'variant "{title}" of "game.gdl"\n{line}\n', f"{title}.gdl")
    for title, expected in {"Same": ("5", 4), "Indirect": ("7", 4), "Duel": ("2", 2)}.items():
        lobby, tick = lobby_of(game)
        lobby.pick_setting("goal", "2")
        lobby.pick_players(4)
        tick(title)
        assert (lobby.setup.model.settings["goal"].value, lobby.setup.model.players) == expected


def test_the_page_drops_the_words_of_a_variant_whose_setting_is_overruled(serve, write):
    rules = write('variant "Slow" of pig\nabout "Play to 150."\nchange goal = 150\nafter turn: say "Hm."\n')
    server = serve("pig", "--with", rules)
    ann = server.sit(name="Ann")
    assert "Play to 150." in ann.screen["rules"]
    server.post("setting", name="goal", value="30")
    screen = ann.until(lambda screen: "goal = 30" in screen["title"])
    slow = next(each for each in screen["picks"]["variants"] if each["title"] == "Slow")
    assert (slow["on"], slow["about"]) == (True, "It is played with the goal set above, in place of its own.")
    assert "150" not in screen["rules"]


def test_the_lobby_comes_back_between_games_and_each_game_is_saved(serve, tmp_path):
    server = serve("kuhn_poker", "--humans", "Ann,Bo", "--save", tmp_path / "evening.json")
    ann, bo = server.sit(seat=0), server.sit(seat=1)
    assert ann.post("lobby")[0] == 409
    ann.play(1), bo.play(1)
    assert server.post("lobby")[0] == 409
    assert bo.post("lobby")[0] == ann.post("leave")[0] == 200
    assert "middle" not in bo.until(lambda screen: screen["lobby"]) and bo.screen["last_result"] == "Winner: Ann"
    cy = server.sit(name="Cy")
    cy.post("start")
    bo.play(1), cy.play(1)
    cy.post("start")
    played = [records.read(tmp_path / f"evening{end}.json") for end in ("", "-2", "-3")]
    assert [[seat.name for seat in each.seats] for each in played] == [["Ann", "Bo"], ["Bo", "Cy"], ["Bo", "Cy"]]
    assert len({each.seed for each in played}) == 3


@pytest.mark.parametrize(("last", "following"), [("a.json", "a-3.json"), ("a-2.json", "a-3.json"), ("b-7", "b-7-2")])
def test_where_the_next_game_is_saved(write, last, following):
    write("", "a.json"), write("", "a-2.json")
    assert saves.following(write("", last)).name == following


def test_warnings_are_printed_and_changed_rules_are_told_on_the_page(serve, write):
    rules = write('variant "V" of tic_tac_toe\nrule spare = 1\n')
    server = serve(rules, "--humans", "Ann,Bo")
    assert "warning" in server.errors.read_text() and "spare" in server.errors.read_text()
    server.sit(seat=0).play()
    server.kill()
    write('variant "W" of tic_tac_toe\n')
    Client(serve("--resume")).told("The rules have changed since this game began, in game.gdl.")


def test_why_uses_all_its_words_and_a_hint_is_one_of_the_options(serve):
    server = serve("breakthrough", "--humans", "Ann,Bo", "--set", "columns=2")
    ann, bo = server.sit(seat=0), server.sit(seat=1)
    (reason,) = ann.post("why", words="a2 a1")[1]["reasons"]
    assert reason["says"] == "Not allowed: a pawn only goes forward."
    hint = ann.post("hint")[1]
    assert ann.choice["options"][hint["option"]]["label"] == hint["label"]
    assert bo.post("hint")[0] == bo.post("why", words="")[0] == 409


def test_a_finished_trick_stays_until_the_next_move(serve):
    ann = serve("hearts", "--humans", "Ann", "--bot", "random", "--seed", 3).sit(seat=0)
    ann.play(), ann.play()
    assert ann.choice and ann.screen["middle"].partition('class="glimpse"')[2].count("<svg") == 4
