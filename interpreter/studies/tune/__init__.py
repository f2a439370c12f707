"""`gdl tune`: searches a game's settings for those that bring the wanted figures."""
