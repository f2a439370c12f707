from __future__ import annotations

from gdl.loading.files import Disk, bundled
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
        headings = [item for item in items if isinstance(item, t.Heading)]
        title = next(heading for heading in headings if heading.keyword in ("game", "variant"))
        about = [heading for heading in headings if heading.keyword == "about"]
        if title.reference:
            variants.setdefault(title.reference.text, {})[stem] = about[0].text if about else title.text
        else:
            counts = next(item.formula.span.text for item in items if isinstance(item, t.Players) and item.formula)
            games[stem] = f"{title.text}, for {counts} player{'s' * (counts != '1')}"
    width = max(map(len, bundled())) + 2
    for stem, description in games.items():
        print(f"{stem:<{width}}  {description}")
        for variant, difference in variants.get(stem, {}).items():
            print(f"  {variant:<{width - 2}}  {difference}")
    print("\nPlay one with `gdl play NAME`, and add a variant with `--with NAME`.")
