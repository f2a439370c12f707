"""The cache of the methods that attrs generates."""

from support import gdl


def test_it_is_written_once_and_made_anew_if_damaged(tmp_path):
    def listing():
        done = gdl("check", "pig", env={"XDG_CACHE_HOME": str(tmp_path), "HOME": str(tmp_path)})
        (cache,) = tmp_path.rglob("bytecode/*")
        return done.returncode, done.stdout, cache, cache.stat().st_ino

    *first, cache, _ = written = listing()
    assert listing() == written
    cache.write_bytes(damaged := cache.read_bytes()[:-1000])
    assert list(listing()[:2]) == first
    assert first[0] == 0
    assert len(cache.read_bytes()) > len(damaged)
