"""The stated limits. Past one of them we refuse at once."""

from lloc_opt.runtime.errors import InputError

MAX_ITEMS = 1_000_000
MAX_ROWS = 50_000_000
MAX_FILE_BYTES = 2**30

# Of the integer weights that an engine sees. Doubles hold such sums exactly, with bits to spare.
MAX_TOTAL_WEIGHT = 2**46
MAX_ANSWERS = MAX_TOTAL_WEIGHT // 2

# What one engine may plan to allocate.
MEMORY_BUDGET_BYTES = 3 * 2**30

# No engine has the memory for more.
MAX_QUESTIONS = MEMORY_BUDGET_BYTES // 150


def require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{count:,} {what} are more than the limit of {limit:,}")
