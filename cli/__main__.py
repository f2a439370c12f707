"""The entry point of the `gdl` command, and of `python -m gdl.cli`."""

import gc
import os

from .main import main

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # a compiler keeps most of what it makes, so Python's default only wastes time


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for such small matrices, more threads only wait for each other
    main()


if __name__ == "__main__":
    run()
