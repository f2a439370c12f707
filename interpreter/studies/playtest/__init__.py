"""`gdl playtest`: `running` plays the games, `observations` counts what happens, and `verdicts` says what they show beyond luck."""
