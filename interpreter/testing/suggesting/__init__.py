"""`gdl test --suggest`: finds properties that held in every game that was watched.

`terms.py` lists formulas that are worth watching, and the moments at which to watch them. `probes.py` adds lines to the
rule file that report their values. `facts.py` finds what the values always did. `ranking.py` tests those facts in many
more games, and puts first the ones that catch the most mutants.
"""
