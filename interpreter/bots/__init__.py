"""Players that are programs. A bot looks ahead only in states where all that it cannot see has been dealt again.

Playing:
    registry.py         the kinds of bot by name, `Player` for one seat, and `Bot` for users to subclass
    sensible.py         the sensible bot, which tries each option and takes the one that looks best
    search.py           the searching bot, which uses Monte Carlo tree search
    bulk_play.py        many whole games with sensible or restricted seats

Guessing secrets:
    sampling.py         a state that fits a seat's view
    inference/          states that fit a seat's whole history
    dealers.py          the tables that tell the dealing kernels where a game's secrets are

Judging a position:
    measures.py         the numbers by which a position is judged
    soft_conditions.py  how near a win is to holding
    tuning.py           self-play, which weighs the measures with `fitting.py`; `tuning_cache.py` keeps the result

Running on either engine:
    kernels/            the inner loops, written in a subset of Python
    factory.py          builds the kernels for one game
    reference_backend.py  runs the kernels as Python
    native/             compiles the kernels to machine code
"""
