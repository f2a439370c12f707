"""A session on a screen that stays in place. Only `app.py` knows prompt_toolkit; the rest turns a session into lines."""
