"""What the code of a checked model does: what it reads, writes, tells, reveals and conceals.

It looks only at the code that a game can reach, so an unused step or a test never changes the game. The lowering and
the tools read its results, and it finds the errors that depend on where a routine is used.
"""
