import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test saves a game among the user's own."""
    monkeypatch.setenv("GDL_HOME", str(tmp_path / "gdl-home"))


@pytest.fixture
def write(tmp_path):
    def write(text, name="game.gdl"):
        (path := tmp_path / name).write_text(text, encoding="utf-8")
        return path

    return write
