"""The language: from rule files to a checked model. `gdl.interpreter` runs that model."""
