"""From a rule file's text to its syntax tree."""
