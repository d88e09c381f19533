"""Split lists: files that name, one a line, the documents of a corpus to read."""

from collections import defaultdict
from pathlib import Path

from eeqa.errors import InputError
from eeqa.formats.base import BadRecord, ReadOptions
from eeqa.formats.reading import input_files
from eeqa.formats.streams import read_lines

LIST_EXTENSION = ".filelist"
_LABELS = (".apf.xml", ".ann", ".a2")
_FINAL_STAGE = "timex2norm"  # ACE 2005 holds each document once per stage of its annotation


def listed_files(listing: Path, corpus: Path, options: ReadOptions) -> list[Path]:
    """The label files under `corpus` that the list names, by id or by path, with or without an extension."""
    known = defaultdict(list)
    for path in input_files(corpus):
        if path.name.endswith(_LABELS):
            known[_bare(path.name)].append(path)
    files = []
    for item in read_lines(listing, options):
        if isinstance(item, BadRecord):
            raise InputError(str(item))
        place, line = item
        if line.lstrip().startswith("#"):
            continue
        *folders, name = line.strip().replace("\\", "/").split("/")
        found = known.get(_bare(name), [])
        for folder in [*folders[-1:], _FINAL_STAGE]:
            found = [path for path in found if path.parent.name == folder] or found
        if not found:
            raise InputError(f"{place}: there is no ACE or brat document {name!r:.80} under {corpus}")
        if len({path.parent for path in found}) > 1:
            raise InputError(f"{place}: both {found[0]} and {found[-1]} fit; put its folder before the name")
        files.append(found[-1])
    return list(dict.fromkeys(files))


def _bare(name: str) -> str:
    return next((name.removesuffix(end) for end in (*_LABELS, ".sgm", ".txt") if name.endswith(end)), name)
