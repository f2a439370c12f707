"""Reads .xlsx and .ods card files. Nothing here is imported until a game names one."""
