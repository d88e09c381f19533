"""Real servers on a free loopback port, for the tests of the API and of the pages."""

import time
from contextlib import contextmanager
from threading import Thread

import httpx

from eeqa.web import server


@contextmanager
def serving(extractor, queue=256, names=()):
    with server.listen("127.0.0.1", 0) as listener:
        service = server.build(extractor, listener, queue=queue, names=names)
        address = server.url(listener)
        thread = Thread(target=service.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield client
        finally:
            service.should_exit = True
            thread.join()


def wait_for(client, **expected):
    """Wait until /health shows these values."""
    deadline = time.monotonic() + 60
    while not expected.items() <= (health := client.get("/health").json()).items():
        assert time.monotonic() < deadline, health
        time.sleep(0.01)
