"""A file is replaced whole, or not at all."""

import errno
import os
import stat
import sys
from types import SimpleNamespace

import pytest

from gdl.atomic import replacing
from gdl.interpreter.runtime import journal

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


@posix_only
@pytest.mark.parametrize("is_refused", [False, True], ids=["a local disk", "a network drive"])
def test_on_macos_the_drive_is_asked_to_empty_its_cache(tmp_path, monkeypatch, is_refused):
    path, asked = tmp_path / "game.json", []

    def fcntl(handle, request):
        status = os.fstat(handle)
        asked.append((request, "folder" if stat.S_ISDIR(status.st_mode) else status.st_size))
        if is_refused:
            raise OSError(errno.ENOTSUP, "Operation not supported")

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=fcntl, F_FULLFSYNC=51))
        with replacing(path) as file:
            file.write("whole")
        journal.Journal(path, "sum").add(0, [{"move": 1}])
    written = journal.path_of(path).read_bytes()
    assert asked == [(51, 5), (51, written.index(b"\n") + 1), (51, "folder"), (51, len(written))]
    assert (path.read_text(), journal.applied(written, "sum", [])) == ("whole", [{"move": 1}])
