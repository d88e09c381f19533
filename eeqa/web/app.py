"""The HTTP routes."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from eeqa.document import Document, Record
from eeqa.errors import EeqaError, UnknownNameError
from eeqa.extractor import Extractor
from eeqa.schemas.files import schema_to_toml
from eeqa.web import pages
from eeqa.web.admission import Admission
from eeqa.web.batching import Batcher
from eeqa.web.requests import Extractors, ExtractRequest


@dataclass
class Documents:
    documents: list[Document]


# The body is read by hand, to refuse it before it is parsed, so OpenAPI has to be told about it.
EXTRACT_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": ExtractRequest.model_json_schema()}},
    }
}
EXTRACT_ANSWERS: dict[int | str, Record] = {
    200: {"model": Document | Documents, "description": "Offsets count code points, end exclusive."},
    413: {"description": "The request is past a size limit."},
    422: {"description": "The request or its schema is wrong; `detail` says how."},
    503: {"description": "The queue is full. Try again after `Retry-After` seconds."},
}


def create_app(extractor: Extractor, *, queue: int, hosts: Sequence[str]) -> FastAPI:
    """`queue` is how many requests may be held at once, and `hosts` are the Host headers to answer."""
    app = FastAPIOffline(
        title="eeqa",
        summary="Extract events from text: who did what to whom, where and when.",
        version="1",  # of the API, not of the package
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the page would call on swagger.io
    )
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)
    app.add_exception_handler(EeqaError, lambda _, error: JSONResponse({"detail": str(error)}, 422))
    app.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=400))
    extractors, admission, batcher = Extractors(extractor), Admission(queue), Batcher()

    def understand(body: bytearray) -> tuple[ExtractRequest, Extractor]:
        asked = ExtractRequest.parse(body)
        return asked, extractors.for_request(asked)

    async def answer(request: Request, present: Callable[[Document], Record]) -> Response:
        if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            raise HTTPException(403, "Pages of other sites may not call this server.")
        async with admission.body_of(request) as body:
            asked, chosen = await run_in_threadpool(understand, body)
            work = asyncio.wrap_future(batcher.submit(chosen, asked.all_texts))
            documents = await _unless_abandoned(work, request)
            return await run_in_threadpool(_respond, asked, documents, present)

    @app.post("/extract", openapi_extra=EXTRACT_BODY, responses=EXTRACT_ANSWERS)
    async def extract(request: Request) -> Response:
        """Find the events of one text or many."""
        return await answer(request, Document.to_record)

    @app.post("/preview", include_in_schema=False)
    async def preview(request: Request) -> Response:
        return await answer(request, lambda found: pages.entry(found) | {"record": found.to_record()})

    @app.get("/schemas")
    def schemas() -> Record:
        """The names that a request may give as its schema, and the one used when it gives none."""
        names = extractors.schema_names()
        return {"default": names[0], "schemas": names}

    @app.get("/schemas/{name}")
    def schema(name: str) -> Record:
        """A schema's event types and roles, and under `toml` the same as a schema file."""
        try:
            found = extractors.named_schema(name)
        except UnknownNameError as error:
            raise HTTPException(404, str(error)) from None
        return found.to_table() | {"toml": schema_to_toml(found)}

    @app.get("/health")
    async def health() -> Record:
        """Requests under way, those of them queued for the model, and the texts and batches so far."""
        return {
            "status": "ok",
            "requests": admission.requests,
            "queued": batcher.queued,
            "texts": batcher.texts,
            "batches": batcher.batches,
        }

    @app.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        return HTMLResponse(pages.serve_page())

    for described in app.openapi()["components"]["schemas"].values():
        described["properties"].pop(
            "extra", None
        )  # how the classes keep unknown fields; no part of the record
    return app


async def _unless_abandoned(work: asyncio.Future[list[Document]], request: Request) -> list[Document]:
    """Wait for the work, but cancel it if the client hangs up."""
    hang_up = asyncio.ensure_future(request.receive())
    awaited: list[asyncio.Future[Any]] = [work, hang_up]
    try:
        await asyncio.wait(awaited, return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise ClientDisconnect
        return work.result()
    finally:
        work.cancel()
        hang_up.cancel()


def _respond(
    asked: ExtractRequest, documents: list[Document], present: Callable[[Document], Record]
) -> Response:
    records = [present(document) for document in documents]
    content = records[0] if asked.texts is None else {"documents": records}
    return Response(json.dumps(content, ensure_ascii=False), media_type="application/json")
