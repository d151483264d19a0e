import os

# Tests run side by side, and the idle threads of BLAS would spin on the other's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
