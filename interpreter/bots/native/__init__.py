"""Compiles the bots' kernels to machine code, so that one Python text serves both engines."""
