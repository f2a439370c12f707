"""Finds and reads rule files and card files, and applies variants."""
