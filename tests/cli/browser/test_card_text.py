"""The text on printed cards, as a browser lays it out."""

import csv
import io
import random

import pytest

RULES = """game "Cards"
players 1
piece Card(name, text) from "cards.csv" called "{name}" drawn as card
look Card(card) = text("{card's text}")
deck cards of Card = all
turn: end game
"""
CHINESE = "今天下了很大的雨，河水漲過了小橋，所有玩家這一輪都不能過河，也不能在市場買東西，請等到太陽出來再繼續前進。"
# For each card: its lines as they are laid out, and whether any letter lies outside the box for its text.
LAID_OUT = """() => [...document.querySelectorAll(".card-text")].map(box => {
  const edge = box.getBoundingClientRect(), lines = [], range = document.createRange();
  let spills = false;
  for (const {firstChild: text} of box.children) {
    let last = null;
    for (let at = 0; at < text.length; at++) {
      range.setStart(text, at);
      range.setEnd(text, at + 1);
      const letter = range.getBoundingClientRect(), middle = letter.left + letter.width / 2;
      if (text.data[at] !== " ") {
        spills ||= middle < edge.left || middle > edge.right || letter.top < edge.top - 1 || letter.bottom > edge.bottom + 1;
        if (last === null || Math.abs(middle - last) > letter.width / 2) lines.push("");
        last = middle;
      }
      lines[lines.length - 1] += text.data[at];
    }
  }
  return [lines.map(line => line.trim()), spills];
})"""


@pytest.fixture
def laid_out(chromium, write, run, tmp_path):
    """Prints a card for each text. Returns the lines of each card, after checking that they stay inside it."""

    def laid_out(*texts):
        csv.writer(sheet := io.StringIO()).writerows([("name", "text"), *enumerate(texts)])
        write(sheet.getvalue(), "cards.csv")
        run("print", write(RULES), "--out", tmp_path / "kit.html")
        with chromium.new_page() as page:
            page.goto((tmp_path / "kit.html").as_uri())
            cards = page.evaluate(LAID_OUT)
        assert [lines for lines, spills in cards if spills] == []
        assert ["".join("".join(lines).split()) for lines, _ in cards] == ["".join(text.split()) for text in texts]
        return [lines for lines, _ in cards]

    return laid_out


def test_capitals_stay_inside_a_card_and_line_breaks_are_kept(laid_out):
    capitals, long_word = laid_out("WOW MAMMOTH WOMAN\n2 gold", "W" * 40)
    assert capitals[-1] == "2 gold" and len(long_word) > 1


def test_no_line_of_chinese_starts_with_punctuation(laid_out):
    (lines,) = laid_out(CHINESE)
    assert len(lines) > 1 and not {line[0] for line in lines} & set("，。")


def test_text_of_any_length_stays_inside_its_card(laid_out):
    words = [
        "a",
        "if",
        "you",
        "may",
        "draw",
        "two",
        "cards",
        "from",
        "the",
        "market",
        "WOW",
        "MAMMOTH",
        "immediately",
        "discard",
        "neighbouring",
        "1,000",
    ]
    rng = random.Random(1)
    texts = [" ".join(rng.choices(words, k=1 + number // 3)) for number in range(180)]
    assert len(laid_out(*texts)) == 180
