"""A file is replaced whole, or not at all."""

import os
import stat

import pytest

from gdl.atomic import replacing

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs Unix's modes and links")


def test_the_old_text_stays_until_the_new_is_whole(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("old")
    with replacing(path) as file:
        file.write("é\r\n\n")
        file.flush()
        assert path.read_text() == "old"
    assert (path.read_bytes(), list(tmp_path.iterdir())) == ("é\r\n\n".encode(), [path])


@pytest.mark.parametrize("cause", [ValueError, KeyboardInterrupt])
def test_a_failure_leaves_nothing_behind(tmp_path, cause):
    with pytest.raises(cause), replacing(tmp_path / "notes.txt") as file:
        file.write("half")
        raise cause
    assert list(tmp_path.iterdir()) == []


@posix_only
@pytest.mark.parametrize(("private", "mode"), [(True, 0o600), (False, 0o644)])
def test_only_a_private_file_is_kept_from_others(tmp_path, private, mode):
    before = os.umask(0o022)
    try:
        with replacing(tmp_path / "notes.txt", private=private):
            pass
    finally:
        os.umask(before)
    assert stat.S_IMODE((tmp_path / "notes.txt").stat().st_mode) == mode


@posix_only
def test_a_link_is_followed(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "notes.txt")
    with replacing(tmp_path / "link") as file:
        file.write("new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "notes.txt").read_text() == "new"
