"""The report of `gdl playtest`. `answers`, `findings` and `tables` say what is in it, and the rest show it."""
