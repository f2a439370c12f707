"""The table as a screen that stays in place. Only `keys` knows prompt_toolkit; the rest turns a session into lines."""
