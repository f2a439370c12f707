import pytest
from support import ROOT

FILES = [path for path in sorted((ROOT / "rules").rglob("*.gdl")) if path.parent.name not in ("parts", "any_game")]
GAMES = {
    "gin_rummy": 20_000,
    "nine_mens_morris": 20_000,
}  # in these, something happens too rarely to be seen in a few hundred


def case(path):
    is_main_game = path.parent.name == "rules"
    return pytest.param(path, id=path.stem, marks=[pytest.mark.in_ci] * is_main_game)


@pytest.mark.slow
@pytest.mark.parametrize("path", [case(path) for path in FILES])
def test_every_bundled_file_passes_gdl_test(command, path):
    status, printed = command("test", path.stem, "--games", GAMES.get(path.stem, 400), "--seed", 1, "--strict")
    assert (status, f"{path.stem}: passed: " in printed) == (0, True), printed
