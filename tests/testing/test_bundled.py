import pytest
from support import ROOT

FILES = [path for path in sorted((ROOT / "rules").rglob("*.gdl")) if path.parent.name not in ("parts", "any_game")]
GAMES = {}  # for those in which something happens too rarely to be seen in a few hundred


@pytest.mark.slow
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_bundled_file_passes_gdl_test(command, path):
    status, printed = command("test", path.stem, "--games", GAMES.get(path.stem, 400), "--seed", 1, "--strict")
    assert (status, f"{path.stem}: passed: " in printed) == (0, True), printed
