"""Read and write streams of documents. Each format is a plugin; see eeqa.protocols.Format."""

from eeqa.formats.base import BadRecord, ReadOptions
from eeqa.formats.reading import input_files, read_documents, read_labelled
from eeqa.formats.records import to_line
from eeqa.formats.writing import check_output, write_documents

__all__ = [
    "BadRecord",
    "ReadOptions",
    "check_output",
    "input_files",
    "read_documents",
    "read_labelled",
    "to_line",
    "write_documents",
]
