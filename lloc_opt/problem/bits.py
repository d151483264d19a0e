"""Operations on words of 64 bits, for use inside kernels."""

from typing import Any

from lloc_opt.runtime.jit import Instruction


def _count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


def _unchanged(_: Any, word: Any) -> Any:
    return word(word), lambda _context, _builder, _signature, arguments: arguments[0]


count_bits: Any = Instruction(_count_bits, lambda word: (word % 2**64).bit_count())

# Marks an overflow that is meant, as in a digest. Machine code wraps by itself, and Python never does.
wrapped: Any = Instruction(_unchanged, lambda number: (number + 2**63) % 2**64 - 2**63)
