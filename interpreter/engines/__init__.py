"""The engines that play many games: their protocol, the reference engine, and native code."""
