"""The table in a browser: a shared screen, and a device for each player."""
