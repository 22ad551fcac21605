"""Settings for a process that is cineeval's own. The Python API leaves its caller's process alone."""

import atexit
import gc
import os

# No linear algebra here is worth a thread, and idle ones spin.
ONE_THREAD_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# Importing Numba makes some 100,000 objects, none of them garbage. Python would look through them every 700.
_OBJECTS_PER_COLLECTION = 50_000


def start_quickly() -> None:
    """Call before NumPy is imported. It takes about a third off the time to start and to exit."""
    for name, value in ONE_THREAD_ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
