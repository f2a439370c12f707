"""Finds the shortest game in which two sets of rules part: a variant and its base, or a game and a mutant of it."""
