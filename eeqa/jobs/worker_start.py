"""A worker process's first steps. Nothing heavy is imported here, so that they come before any Ctrl-C."""

import os
import signal
from multiprocessing.connection import Connection, wait
from threading import Thread


def start_worker(threads: int, watched: Connection) -> None:
    os.environ["EEQA_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(threads)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent answers it
    Thread(target=_exit_once_closed, args=[watched], daemon=True).start()


def _exit_once_closed(watched: Connection) -> None:
    """The pipe closes when the job ends or the parent is killed, so no worker is ever left behind."""
    wait([watched])
    os._exit(0)
