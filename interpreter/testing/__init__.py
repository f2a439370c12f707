"""Property-tests a rule file: its examples, its properties, and what must hold of any game."""
