"""`gdl share`: a folder of static files in which the browser table runs on Pyodide, with an editor for house rules.

When sharing:
    folder.py       writes the folder
    gathering.py    finds the game's files and variants, and tunes the bots
    third_party.py  pins the runtime, unpacks the editor, and packs the Python that the page needs

In the page:
    shelf.py        the game as it was gathered, which is all that the page can load
    host.py         hosts a room for one device
    testing.py      tests a house rule
    static/         the worker, the transport to it, and the panel of house rules
"""
