"""The errors that users are meant to see."""


class InputError(ValueError):
    """The data or an option cannot be used. `row` is the index of the comparison at fault, if any."""

    def __init__(self, cause: str, row: int | None = None) -> None:
        super().__init__(cause if row is None else f"row {row}: {cause}")
        self.cause = cause
        self.row = row


class SolverError(RuntimeError):
    """A solver failed, or contradicted the exact recount."""
