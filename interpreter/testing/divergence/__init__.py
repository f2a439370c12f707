"""Finds a short game in which two sets of rules diverge: a variant and its base, or a game and a mutant of it."""
