"""brat's standoff files: a text in X.txt, and its labels in X.ann, or in X.a1 and X.a2."""

import logging
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from pathlib import Path

from eeqa.document import Document
from eeqa.errors import EeqaError, InputError
from eeqa.formats.base import MAX_TEXT, BadRecord, ReadOptions
from eeqa.formats.labels.brat_conf import CONF, Conf
from eeqa.formats.labels.brat_reading import BadLine, Standoff, marks_status
from eeqa.formats.labels.brat_writing import annotation_lines
from eeqa.formats.labels.extras import Losses
from eeqa.formats.streams import read_lines, read_text
from eeqa.schema import Schema

log = logging.getLogger("eeqa")
_UNSAFE_IN_NAME = re.compile(r"[^\w.-]|^\.|^_(?=_MACOSX)")
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


class Brat:
    extensions: tuple[str, ...] = (".ann", ".a1", ".a2")
    two_files = False

    def __init__(self) -> None:
        self.folders: dict[Path, tuple[Conf, bool]] = {}
        self.warned: set[str] = set()

    def companions(self, path: Path) -> list[Path]:
        return [path.with_suffix(each) for each in (".txt", *self.extensions)] + [path.with_name(CONF)]

    def read(self, path: Path, options: ReadOptions) -> Iterator[Document | BadRecord]:
        if path.suffix.lower() not in self.extensions:
            raise InputError("give brat's .ann, .a1 or .a2 file, or the folder that holds it")
        if not (text_path := path.with_suffix(".txt")).is_file():
            raise InputError(f"its text, {text_path.name}, must be beside it")
        conf, has_status = self._folder(path.parent, options)
        standoff = Standoff(conf, "actual" if has_status else None)
        try:
            text = read_text(text_path, options, MAX_TEXT)
        except InputError as error:
            yield BadRecord(str(text_path), str(error))
            return
        try:
            for source in _label_files(path):
                for item in read_lines(source, options):
                    if isinstance(item, BadRecord):
                        raise BadLine(item.place, item.problem)
                    standoff.add(*item)
            with text_path.open("rb") as stream:
                document = standoff.document(text, path.stem, had_bom=stream.read(3) == BOM_UTF8)
        except BadLine as error:
            yield BadRecord(*error.args)
            return
        for warning in standoff.warnings - self.warned:
            log.warning("%r, and perhaps others: %s", str(path), warning)
        self.warned |= standoff.warnings
        yield document

    def _folder(self, folder: Path, options: ReadOptions) -> tuple[Conf, bool]:
        """Its configuration, and whether it labels status. Only then is an unmarked event actual."""
        if folder not in self.folders:
            # As in brat, the nearest file up the tree applies.
            found = (each / CONF for each in (folder, *folder.resolve().parents) if (each / CONF).is_file())
            nearest = next(found, None)
            text = nearest.read_text("utf-8-sig", "replace") if nearest else ""
            files = (each for each in folder.iterdir() if each.suffix in self.extensions and each.is_file())
            texts = (each.read_text(options.encoding, "replace") for each in files)
            self.folders[folder] = Conf.parse(text), marks_status(text) or any(map(marks_status, texts))
        return self.folders[folder]

    def write(self, documents: Iterable[Document], path: Path, schema: Schema | None) -> list[str]:
        """A folder; or, if the path is a label file's, one document."""
        losses, conf, taken = Losses(), Conf.of(schema), set[str]()
        alone = path.suffix.lower() in self.extensions
        two_files = path.suffix.lower() != ".ann" if alone else self.two_files
        folder = path.parent if alone else path
        folder.mkdir(exist_ok=True)
        for number, document in enumerate(documents, 1):
            if alone and number > 1:
                raise EeqaError("A brat file holds one document. Give a folder, and --format brat.")
            stem = path.stem if alone else _free_name(document, number, taken)
            if document.id is not None and stem != str(document.id):
                losses["names documents by their files, which changes ids"] += 1
            spans, rest = annotation_lines(document, conf, losses, "M" if two_files else "A")
            parts = {".a1": spans, ".a2": rest} if two_files else {".ann": spans + rest}
            contents = {".txt": document.text} | {end: "".join(lines) for end, lines in parts.items()}
            if _UNWRITABLE.search(document.text):
                losses["replaces characters that a text file cannot hold, in documents"] += 1
            for extension, content in contents.items():
                Path(folder, stem + extension).write_bytes(_UNWRITABLE.sub("\ufffd", content).encode())
        (folder / CONF).write_bytes(conf.text().encode())
        return losses.notes("brat")


class BioNlp(Brat):
    """Writes entities to .a1 and events to .a2, as the BioNLP shared tasks do."""

    two_files = True


def _label_files(path: Path) -> list[Path]:
    if path.suffix.lower() == ".ann":
        return [path]
    if path.suffix == ".a1" and path.with_suffix(".ann").is_file():  # brat saves its edits there
        return [path.with_suffix(".ann")]
    return [each for each in (path.with_suffix(".a1"), path.with_suffix(".a2")) if each.is_file()] or [path]


def _free_name(document: Document, number: int, taken: set[str]) -> str:
    wanted = "" if document.id is None else str(document.id)
    name = _UNSAFE_IN_NAME.sub("_", wanted).encode()[:200].decode(errors="ignore") or f"document-{number:06}"
    while name.casefold() in taken:  # some file systems ignore case
        name += f"-{number}"
    taken.add(name.casefold())
    return name
