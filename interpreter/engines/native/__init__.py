"""The native engine, which compiles the core to machine code with LLVM.

`runner.py` and `stepper.py` are the ways in. `compiler.py` runs the passes in this order:

1. `dead_code.py` drops whatever only messages and views depend on.
2. `vectors/` replaces loops with tests of all their rounds at once.
3. `flow.py`, `options.py`, `statements.py` and `expressions.py` write LLVM's text, through `ir.py` and `memory.py`.
4. `machine_code.py` turns that text into machine code, and caches it.

A game is compiled in two forms. *Plain* code plays at random from start to end, as fast as it can. *Steered* code can
also follow a policy, take a given answer, stop at a pause and resume from it, and log what happened.

Most functions here write code and do not run it. Where one "returns" a value of the game, the result is the name of
that value in LLVM's text. `bots/native/` uses the same tools to compile the bots.
"""
