"""The rules in force as a rulebook, for the terminal, the page and the print."""
