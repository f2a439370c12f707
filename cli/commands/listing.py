from __future__ import annotations

from gdl.loading.files import FOR_ANY_GAME, Disk, bundled
from gdl.syntax import tree as t
from gdl.syntax.parser import parse


def list_games() -> None:
    """Show the bundled games and variants.

    Example: gdl list
    """
    games: dict[str, str] = {}
    variants: dict[str, dict[str, str]] = {}
    for stem in bundled():
        items = parse(Disk().open(bundled()[stem])).items
        title = next(item for item in items if isinstance(item, t.Title))
        if title.base:
            about = next((item.text for item in items if isinstance(item, t.About)), title.text)
            variants.setdefault(title.base.text, {})[stem] = about
        else:
            counts = next(item.formula.span.text for item in items if isinstance(item, t.Players) and item.formula)
            games[stem] = f"{title.text}, for {counts} {'player' if counts == '1' else 'players'}"
    width = max(map(len, bundled())) + 2
    for stem, description in games.items():
        print(f"{stem:<{width}}  {description}")
        for variant, difference in variants.get(stem, {}).items():
            print(f"  {variant:<{width - 2}}  {difference}")
    print("any game")
    for stem, path in bundled(FOR_ANY_GAME).items():
        about = next(item.text for item in parse(Disk().open(path)).items if isinstance(item, t.About))
        print(f"  {stem:<{width - 2}}  {about}")
    print("\nPlay one with `gdl play NAME`, and add a variant with `--with NAME`.")
