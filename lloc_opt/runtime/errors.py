"""The errors that users are meant to see."""

from typing import Any


class InputError(ValueError):
    """The data or an option cannot be used. `row` is the index of the comparison at fault, if any."""

    def __init__(self, cause: str, row: int | None = None) -> None:
        super().__init__(cause if row is None else f"row {row}: {cause}")
        self.cause = cause
        self.row = row


class OutputError(InputError):
    """A file cannot be written. If the call had its answer by then, that is `result`."""

    result: Any = None


class SolverError(RuntimeError):
    """A solver failed, or contradicted the exact recount."""


class ClusterError(RuntimeError):
    """A Dask cluster failed during a run. Whoever used it does the rest of the work itself."""
