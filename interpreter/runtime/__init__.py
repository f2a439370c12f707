"""A compiled game in play: its states, views, events, matches and records."""
