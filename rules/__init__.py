"""The bundled rule files and card files."""
