"""The Celery side of Web Hunter: the app, its one task, and the processes that run it."""

import os

# There is a process for each core already, and OpenBLAS's spare threads spin. It reads this as numpy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
