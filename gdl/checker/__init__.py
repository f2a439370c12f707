"""Looks up every name, types every formula, and builds the checked model."""
