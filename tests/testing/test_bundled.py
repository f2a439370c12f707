import pytest
from support import ROOT

FILES = [path for path in sorted((ROOT / "rules").rglob("*.gdl")) if path.parent.name != "parts"]


@pytest.mark.figures
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_bundled_file_passes_gdl_test(command, path):
    status, printed = command("test", path.stem, "--games", 400, "--seed", 1)
    assert (status, f"{path.stem}: passed: 400 games" in printed) == (0, True), printed
