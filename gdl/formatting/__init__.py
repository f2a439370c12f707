"""`gdl format`: one layout for rule files. `layout.formatted` takes a text, and `files` rewrites a file."""
