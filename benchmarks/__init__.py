"""Benchmarks. Run each from the project's root, as ``python -m benchmarks.NAME``."""

import os

# One BLAS thread for everyone, on the best kernels that this processor has. BLAS reads these when it loads.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)
for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
