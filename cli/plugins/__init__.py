"""What other programs load: the pytest plugin and the Pygments lexer."""
