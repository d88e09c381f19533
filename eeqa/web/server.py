"""Listen on an address, and run the app there."""

import socket
from collections.abc import Sequence
from ipaddress import ip_address

import uvicorn

from eeqa.errors import EeqaError
from eeqa.extractor import Extractor
from eeqa.web.app import create_app

SHUTDOWN_SECONDS = 10  # for requests under way


def listen(host: str, port: int) -> socket.socket:
    if not host:  # which would mean every interface, as from an unset shell variable
        raise EeqaError("The host is empty. Give an address, or leave --host out for this machine alone.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise EeqaError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from error
    # asyncio does not set this on a socket made this way, and each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_private(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url(listener: socket.socket) -> str:
    return f"http://{_host(listener)}:{listener.getsockname()[1]}"


def build(
    extractor: Extractor, listener: socket.socket, *, queue: int, names: Sequence[str]
) -> uvicorn.Server:
    # Checking Host keeps a web page from reaching a private server through a DNS name of its own.
    hosts = ["localhost", _host(listener), *names] if is_private(listener) or names else ["*"]
    app = create_app(extractor, queue=queue, hosts=hosts)
    return uvicorn.Server(
        uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=SHUTDOWN_SECONDS)
    )


def _host(listener: socket.socket) -> str:
    address = listener.getsockname()[0]
    return f"[{address}]" if ":" in address else address
