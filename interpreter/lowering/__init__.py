"""Lowers a checked model to the core. Rules and steps are written out where they are used."""
