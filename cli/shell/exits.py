"""The exit statuses of every command."""

import enum


class ExitStatus(enum.IntEnum):
    OK = 0
    FAILED = 1  # the rules, a record or a test are at fault
    WRONG_CALL = 2
    INTERRUPTED = 130  # what shells give to Ctrl-C
