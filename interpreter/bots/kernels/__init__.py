"""The bots' inner loops, which run as Python on the reference engine and are compiled for the native one.

They must keep to the subset of Python that `bots/native/statements.py` describes.
"""
