"""Lowers formulas to values. `formulas.py` hands each kind of formula to the module that knows it."""
