"""Random numbers inside kernels, from a state of one integer."""

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.bits import wrapped
from lloc_opt.runtime.jit import lean_kernel


@lean_kernel
def uniform(state: Ints) -> float:
    state[0] = wrapped(state[0] * 6364136223846793005 + 1442695040888963407)
    return float(((state[0] >> 11) & (2**53 - 1)) * 2.0**-53)
