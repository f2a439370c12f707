"""A plain web host for the folders that `gdl share` writes, and the first steps of a visit to one."""

import contextlib
import functools
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PYODIDE = Path(os.environ.get("GDL_PYODIDE") or Path(__file__).parent.parent / "build/node_modules/pyodide")
BIDS = """game "Bids <i>"
players 2 to 3
setting rounds in 1 to 9 = 3
value played = 0
each player:
  value points = 0
  private value bid in 0 to 3 = 0
turn:
  as players at once:
    must offer
  for one in players:
    set one's points = one's points + one's bid
  set played = played + 1
  say "Round {played} is over."
action offer(number in 1 to 3):
  set my bid = number
score = my points
end done when played is rounds
shared win most when played is rounds and every other in players has other's points <= my points
always modest = every one in players has one's points <= 3 * played
"""


class _Quiet(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")  # as the host of Pyodide does
        super().end_headers()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def hosted(folder):
    """Gives the address of the folder."""
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def start_game(page, *names):
    for name in names:
        page.fill("#name", name)
        page.press("#name", "Enter")
        page.wait_for_selector(f"#guests b:text-is('{name}')")
    page.click("#start")
