"""Compiles the core to machine code, with LLVM. Only `engine` is used from outside."""
