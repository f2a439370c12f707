import os

from gdl import caching


def test_a_full_folder_loses_the_file_that_was_used_least_lately(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "_KEPT", 2)
    for second, name in enumerate("ab"):
        caching.write(tmp_path / name, b"kept")
        os.utime(tmp_path / name, (second, second))
    assert caching.read(tmp_path / "a") == b"kept"
    caching.write(tmp_path / "c", b"kept")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "c"]
