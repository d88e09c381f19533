"""Bound what the server holds. A request counts from its first byte until its answer is ready."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import HTTPException, Request

MAX_REQUEST_BYTES = 64 * 2**20
MAX_HELD_BYTES = 2 * MAX_REQUEST_BYTES
UPLOAD_SECONDS = 120


class Admission:
    """Used from the event loop alone, so it needs no lock."""

    def __init__(self, max_requests: int) -> None:
        self.max_requests = max_requests
        self.requests = 0
        self.bytes = 0

    @asynccontextmanager
    async def body_of(self, request: Request) -> AsyncIterator[bytearray]:
        _check_size(int(request.headers.get("content-length", 0)))
        if self.requests >= self.max_requests:
            raise _busy()
        body = bytearray()
        self.requests += 1
        try:
            await self._read(request, body)
            yield body
        finally:
            self.requests -= 1
            self.bytes -= len(body)

    async def _read(self, request: Request, body: bytearray) -> None:
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                async for chunk in request.stream():
                    _check_size(len(body) + len(chunk))
                    if self.bytes + len(chunk) > MAX_HELD_BYTES:
                        raise _busy()
                    body += chunk
                    self.bytes += len(chunk)
        except TimeoutError:
            raise HTTPException(408, f"The request did not arrive within {UPLOAD_SECONDS} seconds.") from None


def _check_size(size: int) -> None:
    if size > MAX_REQUEST_BYTES:
        raise HTTPException(413, f"The request is over {MAX_REQUEST_BYTES >> 20} MiB. Send it in parts.")


def _busy() -> HTTPException:
    return HTTPException(503, "The server's queue is full. Try again shortly.", {"Retry-After": "1"})
