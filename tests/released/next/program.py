"""A user's program, for the names and flags that have come since the last release."""

import subprocess
import sys


def gdl(*arguments):
    done = subprocess.run([sys.executable, "-P", "-m", "gdl.cli", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


assert "main:" in gdl("explain", "tic_tac_toe", "--core")
assert "--public-url" in gdl("serve", "--help")
