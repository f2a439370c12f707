"""Writes the README and these pages as HTML, with their rule files highlighted: `python docs/build.py FOLDER`.

With --games, every bundled game is shared into the folder too, and can be played from the front page.
"""

import argparse
import re
import shutil
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from gdl.cli.commands.share import share
from gdl.cli.display.markup import tag
from gdl.interpreter.runtime.compiled import Files
from gdl.loading.files import bundled

ROOT = Path(__file__).resolve().parent.parent
STYLE = """body { max-width: 54rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif; }
pre { padding: .8rem; overflow-x: auto; background: #f6f4ef; } img { max-width: 100%; }
table { border-collapse: collapse; } td, th { padding: .3rem .6rem; border: 1px solid #ccc; text-align: left; }"""


def highlighted(code: str, language: str, _: str) -> str:
    lexer = get_lexer_by_name(language if language in ("gdl", "python", "console", "sh", "json") else "text")
    return highlight(code, lexer, HtmlFormatter(nowrap=True))


def with_anchor(heading: re.Match[str]) -> str:
    anchor = re.sub(r"<.*?>|[^\w -]", "", heading[2]).lower().replace(" ", "-")
    return f'<{heading[1]} id="{anchor}">{heading[2]}'


def shared_games(folder: Path, runtime: Path | None) -> dict[str, str]:
    """Shares each bundled game, and returns their titles by stem. A variant is picked in its game's lobby."""
    models = {stem: Files.open(stem).model() for stem in bundled()}
    titles = {stem: model.title for stem, model in models.items() if not model.rules.variants}
    for stem in titles:
        share(stem, folder / "play" / stem, runtime)
    return titles


def with_games(body: str, games: dict[str, str], root: str) -> str:
    """Returns a page with a link to each game, after its first paragraph."""
    links = Markup(" · ").join(tag("a", title, href=f"{root}play/{stem}/index.html") for stem, title in games.items())
    return body.replace("</p>", f"</p>{tag('p', tag('b', 'Play now: '), links)}", 1)


def build(folder: Path, games: dict[str, str] | None = None) -> None:
    markdown = MarkdownIt("commonmark", {"highlight": highlighted}).enable("table")
    style = Markup(STYLE + HtmlFormatter().get_style_defs("pre code"))
    shutil.copytree(
        ROOT / "docs",
        folder / "docs",
        ignore=shutil.ignore_patterns("*.md", "build.py", "__pycache__", "node_modules", "dist"),
        dirs_exist_ok=True,
    )
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        body = re.sub(r'(href="[^":]*)\.md', r"\1.html", markdown.render(page.read_text(encoding="utf-8")))
        body = re.sub(r"<(h[1-3])>(.*)(?=</h)", with_anchor, body)
        if games and page.stem in ("README", "games"):
            body = with_games(body, games, "" if page.stem == "README" else "../")
        head = tag("meta", charset="utf-8") + tag("title", f"gdl: {page.stem}") + tag("style", style)
        (folder / page.relative_to(ROOT)).with_suffix(".html").write_text(f"<!doctype html>{head}{body}", "utf-8")
    shutil.copy(folder / "README.html", folder / "index.html")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--games", action="store_true")
    parser.add_argument("--runtime", type=Path, help="as for `gdl share`")
    given = parser.parse_args()
    build(given.folder, shared_games(given.folder, given.runtime) if given.games else None)
