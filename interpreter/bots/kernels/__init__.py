"""The bots' inner loops, in the subset of Python that `native/statements.py` describes."""
