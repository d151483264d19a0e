"""The stated limits. Past one of them we refuse at once."""

from lloc_opt.runtime.errors import InputError

MAX_ITEMS = 1_000_000
MAX_ROWS = 50_000_000
MAX_FILE_BYTES = 2**30

# A certificate is read a line at a time. A few bytes of a line may unpack to a list of very many numbers.
MAX_CERTIFICATE_BYTES, MAX_LINE_BYTES, MAX_NUMBERS = 2**36, 2**26, 2**25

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
