"""Files that hold one document: plain text, Markdown and HTML."""

import logging
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eeqa.document import Document
from eeqa.errors import InputError
from eeqa.formats.base import MAX_NESTING, MAX_TEXT, ReadOptions
from eeqa.formats.fields import join_text
from eeqa.formats.streams import name_of, read_text

log = logging.getLogger("eeqa")
MAX_HTML_NESTING = 250
_FRONT_MATTER = re.compile(r"\A---\r?\n(?=[\w-]+:).*?\n---[ \t]*\r?$", re.DOTALL | re.MULTILINE)


class PlainText:
    extensions: tuple[str, ...] = (".txt", ".text")

    def read(self, path: Path, options: ReadOptions) -> Iterator[Document]:
        yield Document(read_text(path, options, MAX_TEXT), id=name_of(path))


class Markdown:
    """The prose as it is shown: no marks, link addresses, front matter or fenced code."""

    extensions: tuple[str, ...] = (".md", ".markdown")

    def read(self, path: Path, options: ReadOptions) -> Iterator[Document]:
        from markdown_it import MarkdownIt

        source = _FRONT_MATTER.sub("", read_text(path, options, MAX_TEXT))
        blocks = MarkdownIt("js-default", {"html": True, "maxNesting": MAX_NESTING}).parse(source)
        if any(block.level >= MAX_NESTING - 1 for block in blocks):  # the parser drops what lies deeper
            raise InputError(f"lists or quotes are nested more than {MAX_NESTING} deep; flatten them")
        yield Document(join_text(_prose(block).strip() for block in blocks), id=name_of(path))


class Html:
    """A page's main text, without menus, adverts or readers' comments."""

    extensions: tuple[str, ...] = (".html", ".htm", ".xhtml")

    def read(self, path: Path, options: ReadOptions) -> Iterator[Document]:
        with warnings.catch_warnings(action="ignore"):  # about proxies for its downloader, which is not used
            import trafilatura

        page = _parse_html(read_text(path, options, MAX_TEXT))
        title = " ".join((page.findtext(".//title") or "").split())
        text = trafilatura.extract(page, include_comments=False) or ""
        if not text:
            log.warning("Found no main text in %r.", name_of(path))
        # Each line is a paragraph, and must not be taken for a hard-wrapped one.
        yield Document(join_text(text.split("\n")), name_of(path), {"title": title} if title else None)


def _prose(block: Any) -> str:
    if block.type == "html_block":
        pieces = _parse_html(block.content).xpath("//text()[not(parent::script or parent::style)]")
        return " ".join(word for piece in pieces for word in piece.split())
    if block.type == "code_block":  # more often an indented paragraph than code
        return block.content
    return "".join(map(_shown, block.children or ()))


def _shown(token: Any) -> str:
    if token.type in ("text", "code_inline"):
        return token.content
    return " " if token.type.endswith("break") or token.content.lower().startswith("<br") else ""


def _parse_html(source: str) -> Any:
    from lxml import etree, html

    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(source.encode(), parser) if source.strip() else None
    if page is None:
        return html.Element("html")
    level = [page]
    for _ in range(MAX_HTML_NESTING):
        level = [child for element in level for child in element]
    if level:
        raise InputError(f"elements are nested more than {MAX_HTML_NESTING} deep; save the page as text")
    return page
