"""How the table says no."""


class Refused(Exception):
    """A request that changes nothing, and why."""

    def __init__(self, reason: str, status: int = 409) -> None:
        super().__init__(reason)
        self.status = status
