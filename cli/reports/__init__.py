"""The reports of the commands that test and study a game.

Each report is built once, from the blocks in `document`. `terminal` prints those blocks, and `page` writes them as HTML.
"""
