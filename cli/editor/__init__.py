"""The language server. `server.py` speaks the protocol, and each other module answers one sort of question."""
