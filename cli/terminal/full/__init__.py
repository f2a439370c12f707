"""A session on a screen that stays in place. Only `app.py` knows prompt_toolkit."""
