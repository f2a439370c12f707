"""The small language that every game is lowered to, and its reference interpreter."""
