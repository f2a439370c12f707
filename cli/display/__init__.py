"""How a game looks and reads, in the terminal, on the page and in print."""
