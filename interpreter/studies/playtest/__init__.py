"""`gdl playtest`: `running` plays the games, and `verdicts` says what they show beyond luck."""
