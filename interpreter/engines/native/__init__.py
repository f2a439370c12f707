"""Compiles the core to machine code, with LLVM. Only `engine`, `stepper` and `halting` are used from outside.

`compiler` runs the passes in this order:

1. `dead_code` drops whatever only messages and views depend on.
2. `vectorizing` replaces loops with tests of all their rounds at once, helped by `predicates` and `lanes`.
3. `flow`, `options`, `statements` and `expressions` write LLVM's text, through `ir` and `memory`.

A game is compiled in two forms. The plain one plays at random from start to end, as fast as it can. The *steered* one
can also follow a policy, take a given answer, stop at a pause and resume from it, and log what happened.
"""
