"""Parses a rule file's text into its syntax tree."""
