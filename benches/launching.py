"""Run the real command line and the real server."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

EEQA = [sys.executable, "-m", "eeqa"]
# A child's peak memory starts at its parent's, and ours holds torch. So a small process stands between.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak / 1e6)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run_eeqa(*arguments):
    report = subprocess.check_output([sys.executable, "-c", MEASURE, *EEQA, *map(str, arguments)])
    return Cost(*map(float, report.split()))


class Server(NamedTuple):
    pid: int
    port: int

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=300)


@contextmanager
def serving():
    with subprocess.Popen([*EEQA, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            greeting = process.stderr.readline()
            port = re.search(r"127\.0\.0\.1:(\d+)", greeting)
            assert port, greeting
            yield Server(process.pid, int(port[1]))
        finally:
            process.terminate()


def post(connection, body):
    connection.request("POST", "/extract", json.dumps(body).encode(), {"Content-Type": "application/json"})
    response = connection.getresponse()
    answer = response.read()
    assert response.status == 200, answer[:300]
    return answer
