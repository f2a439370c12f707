"""`gdl explain --exact`: a complete and literal reading of the rule files, from their syntax."""
