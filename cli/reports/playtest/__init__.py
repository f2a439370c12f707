"""The report of `gdl playtest`. `answers` and `findings` word its conclusions, and `report` adds the tables."""
