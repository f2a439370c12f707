"""Puts results into words, tables and charts."""
