"""Draws pieces, cards, dice and boards as SVG, for the browser and for print alike."""
