"""What a request may ask for: texts, and a schema by registered name or by value. Never a path or a model."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

import tomli_w
from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from eeqa import registry
from eeqa.errors import InputError, SchemaError, UnknownNameError
from eeqa.extractor import Extractor
from eeqa.formats.base import MAX_TEXT
from eeqa.schema import Schema
from eeqa.schemas.files import load_schema, parse_schema

MAX_TEXTS = 10_000
# A parsed value takes far more memory than its two bytes of JSON, so these tokens are counted first.
MAX_TOKENS = 500_000
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,\[{]')


class ExtractRequest(BaseModel):
    """Give `text` or `texts`."""

    model_config = ConfigDict(
        extra="forbid", strict=True, json_schema_extra={"examples": [{"text": "Acme hired Ann on Monday."}]}
    )

    text: str | None = Field(None, description="One text. The answer is its document.")
    texts: list[str] | None = Field(
        None,
        fail_fast=True,
        description=f"Up to {MAX_TEXTS:,} texts. The answer lists their documents in order.",
    )
    event_schema: str | dict[str, Any] | None = Field(
        None,
        alias="schema",
        description="A name from /schemas, a schema file's TOML, or the same as an object.",
    )
    types: list[str] | None = Field(None, fail_fast=True, description="Report only these event types.")
    min_score: float | None = Field(None, ge=0, le=1, description="Keep what scores at least this.")

    @classmethod
    def parse(cls, body: bytearray) -> "ExtractRequest":
        if any(islice(_TOKEN.finditer(body), MAX_TOKENS, None)):
            raise HTTPException(413, f"The request has over {MAX_TOKENS:,} strings, commas and brackets.")
        try:
            asked = cls.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
        except ValidationError as error:
            raise InputError(_first_problem(error)) from None
        if (asked.text is None) == (asked.texts is None):
            raise InputError('Give either "text", a string, or "texts", a list of strings.')
        if len(asked.all_texts) > MAX_TEXTS:
            raise HTTPException(413, f"The request has over {MAX_TEXTS:,} texts. Send it in parts.")
        if any(len(text) > MAX_TEXT for text in asked.all_texts):
            raise HTTPException(413, f"A text has over {MAX_TEXT:,} characters. Split it.")
        return asked

    @property
    def all_texts(self) -> list[str]:
        return (self.texts or []) if self.text is None else [self.text]


def _first_problem(error: ValidationError) -> str:
    problem = error.errors(include_input=False, include_url=False)[0]
    place = ".".join(map(str, problem["loc"]))[:80] or "The request"
    if "recursion limit" in problem["msg"]:
        return "The request nests too deeply."
    if problem["loc"][:1] == ("schema",):
        return "schema: Give a name from /schemas, a schema file's text, or the same as an object."
    if problem["type"] == "extra_forbidden":
        known = (field.alias or name for name, field in ExtractRequest.model_fields.items())
        return str(UnknownNameError.among("field", place, known))
    return f"{place}: {problem['msg']}."


class Extractors:
    """The server's extractor, and variants of it that share its model."""

    def __init__(self, default: Extractor) -> None:
        self.default = default
        # Requests with equal options get the same object, which is what lets them share a batch.
        self._variant = lru_cache(32)(self._build)

    def schema_names(self) -> list[str]:
        """The server's own first."""
        own = self.default.schema.name or "default"
        return [own, *sorted(registry.components("schemas").keys() - {own})]

    def named_schema(self, name: str) -> Schema:
        names = self.schema_names()
        if name not in names:
            raise UnknownNameError.among("schema", name[:80], names)
        # By its registered path, so that nothing a request says is ever taken for a file's name.
        return self.default.schema if name == names[0] else load_schema(registry.find("schemas", name))

    def for_request(self, asked: ExtractRequest) -> Extractor:
        source = asked.event_schema
        if isinstance(source, dict):
            try:
                source = tomli_w.dumps(source)
            except TypeError:
                raise SchemaError("The schema holds a null. Leave that field out.") from None
        return self._variant(source, None if asked.types is None else frozenset(asked.types), asked.min_score)

    def _build(self, source: str | None, types: frozenset[str] | None, min_score: float | None) -> Extractor:
        schema = self.default.schema
        if source is not None:
            is_name = re.fullmatch(r"[^=\[\n]+", source)
            schema = self.named_schema(source) if is_name else parse_schema(source, allow_paths=False)
        if types is None and schema is self.default.schema:
            types = self.default.types
        if unknown := (types or frozenset()) - schema.types.keys():
            raise UnknownNameError.among("event type", min(unknown)[:80], schema.types)
        min_score = self.default.min_score if min_score is None else min_score
        return replace(self.default, schema=schema, types=types, min_score=min_score)
