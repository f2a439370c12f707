"""A stranger's file reads only rule and card files from its own folder, and its text stays text."""

import pytest
from support import gdl, load

from gdl.diagnostics import RulesError
from gdl.loading.files import bundled

GAME = 'game "Gift"\nplayers 1\nturn: end game\n'


@pytest.fixture
def gift(tmp_path, write):
    """Writes a game into a folder of its own, beside files that are none of its business."""
    (tmp_path / "gift" / "below").mkdir(parents=True)
    for name in ("diary.csv", "gift/keys.pem", "gift/below/cards.csv"):
        write("text\nconfidential\n", name)
    write("confidential\n", "diary.gdl")
    (tmp_path / "gift" / "link.csv").symlink_to(tmp_path / "diary.csv")
    (tmp_path / "gift" / "link.gdl").symlink_to(tmp_path / "diary.csv")
    (tmp_path / "gift" / "folder.csv").mkdir()
    return lambda text: write(text.replace("HOME", tmp_path.as_posix()), "gift/game.gdl")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GAME + 'piece Card(text) from "../diary.csv"', "outside this rule file's folder"),
        (GAME + 'piece Card(text) from "..\\diary.csv"', "outside this rule file's folder"),
        (GAME + 'piece Card(text) from "HOME/diary.csv"', "outside this rule file's folder"),
        (GAME + 'piece Card(text) from "link.csv"', "outside this rule file's folder"),
        (GAME + 'piece Card(text) from "keys.pem"', "is not a card file"),
        (GAME + 'piece Card(text) from "folder.csv"', "there is no file"),
        (GAME + f'piece Card(text) from "{"x" * 5000}.csv"', "not a usable file name|there is no file"),
        (GAME + 'use "../diary.gdl"', "outside this rule file's folder"),
        ('variant "Gift" of "../diary.csv"', "is not a rule file"),
        ('variant "Gift" of "link.gdl"', "is not a rule file"),
    ],
    ids=lambda text: text[-30:],
)
def test_other_files_are_not_read(gift, text, cause):
    with pytest.raises(RulesError, match=cause) as refusal:
        load(gift(text))
    assert "confidential" not in str(refusal.value)


@pytest.mark.parametrize("path", ["below/cards.csv", "below\\cards.csv"])
def test_a_card_file_may_lie_in_a_folder_below(gift, path):
    game = load(gift(GAME + f'piece Card(text) from "{path}"'))
    assert game.model.sorts[0].catalog.rows == (("confidential",),)


def test_a_base_may_lie_anywhere(gift, write):
    write(GAME, "base.gdl")
    assert load(gift('variant "Ours" of "../base.gdl"')).title == "Gift + Ours"


def test_a_cards_text_stays_text(write):
    write("text\n[bold]{me}[/bold] <b>\x1b[2J\u202e\n", "cards.csv")
    game = write(
        'game "Gift"\nplayers 1\npiece Card(text) from "cards.csv"\ndeck cards of Card = all\npile seen of Card\n'
        'turn:\n  draw from cards to seen as card\n  say "It reads {card}."\n  end game\n'
    )
    shown = gdl("play", game, "--humans", 0).stdout
    assert "It reads [bold]{me}[/bold] <b>\ufffd[2J\ufffd." in shown
    assert "\x1b" not in shown


def test_an_error_shows_a_line_without_obeying_it(write):
    with pytest.raises(RulesError) as refusal:
        load(write(GAME + "value \x1b[2J = 0"))
    assert "value \ufffd[2J = 0" in str(refusal.value)
    assert "\x1b" not in str(refusal.value)


def test_bundled_variants_go_with_a_copy_of_their_game(write):
    copy = write(bundled()["switch_house"].read_text("utf-8").replace("3 to 10", "2 to 10"), "switch_house.gdl")
    game = load(copy, variants=["switch_house_long"])
    assert (game.players, game.settings) == (2, {"goal": "columns"})
    namesake = write('variant "Ours" of switch_house\nchange players = 4 to 5', "switch_house.gdl")
    assert load(namesake, variants=["switch_house_long"]).players == 4
