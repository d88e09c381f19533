import csv
import io
import json
import os
import subprocess
import sys

import openpyxl
import pandas
import pytest

import eeqa
from eeqa import Argument, Document, EeqaError, Event, Span
from eeqa.formats import check_output, read_labelled, to_line, write_documents
from eeqa.formats.terminal import print_table
from eeqa.schema import Schema

TEXT = "It rained. Police did not\narrest two men and her."
ARREST = Event(
    "Arrest",
    Span.of(TEXT, 26, 32),
    [
        Argument("Agent", "Police", 11, 17),
        Argument("Person", "men", 37, 40, phrase=Span.of(TEXT, 33, 40)),
        Argument("Person", "her", 45, 48, entity="Zoë Lee"),
    ],
    status="negated",
    score=0.9,
)
DOCUMENTS = [Document(TEXT, id="a", meta={"type": "wire"}, events=[ARREST]), Document("Quiet.")]
ROW = {
    "document": "a",
    "sentence": "Police did not arrest two men and her.",
    "type": "Arrest",
    "trigger": "arrest",
    "status": "negated",
    "score": 0.9,
    "Agent": "Police",
    "Person": "two men; her (Zoë Lee)",
    "meta.type": "wire",
}


def all_one_event(text, **fields):
    whole = Span.of(text, 0, len(text))
    event = Event(text, whole, [Argument(text, text, 0, len(text))])
    return Document(text, id=text, events=[event], **fields)


def table(documents):
    print_table(documents, file := io.StringIO())
    return file.getvalue()


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.jsonl.gz", "new/a.JSONL"])
def test_records_come_back_as_they_were(tmp_path, name):
    documents = [*DOCUMENTS, all_one_event("\ud83d \0 \u2028 \x9b 😀", extra={"x": [1]})]
    assert write_documents(iter(documents), tmp_path / name) == []
    assert read_labelled(tmp_path / name) == documents


def test_a_line_is_strict_json_on_one_line():
    line = to_line(Document("é\ud800\u2028\x85", meta={"a": [float("nan"), float("inf")]}))
    assert line == r'{"text": "é\ud800\u2028\u0085", "meta": {"a": [null, null]}, "events": []}'


def test_rows_are_the_same_in_python_csv_tsv_and_xlsx(tmp_path):
    assert eeqa.rows(DOCUMENTS) == eeqa.rows(DOCUMENTS[0]) == [ROW]
    for name in ("a.csv", "a.tsv", "a.xlsx"):
        assert write_documents(iter(DOCUMENTS), tmp_path / name) == []
    expected = pandas.DataFrame(eeqa.rows(DOCUMENTS))
    assert pandas.read_csv(tmp_path / "a.csv").equals(expected)
    assert pandas.read_csv(tmp_path / "a.tsv", sep="\t").equals(expected)
    assert pandas.read_excel(tmp_path / "a.xlsx").equals(expected)


def test_a_schema_fixes_the_role_columns(tmp_path):
    schema = Schema.from_table({"events": {"Arrest": {"roles": {"Person": "", "Place": "", "Agent": ""}}}})
    assert list(eeqa.rows(DOCUMENTS, schema)[0])[6:] == ["Person", "Place", "Agent", "meta.type"]
    write_documents([], tmp_path / "a.csv", schema=schema)
    assert list(pandas.read_csv(tmp_path / "a.csv"))[5:] == ["score", "Person", "Place", "Agent"]


def test_a_late_document_can_add_columns():
    first, second = eeqa.rows([DOCUMENTS[0], Document(TEXT, events=[ARREST], extra={"tags": ["x"]})])
    assert (first["tags"], second["tags"], second["document"]) == (None, '["x"]', 2)


def test_an_endless_sentence_is_cut_around_the_trigger():
    text = "and " * 5000 + "died" + " and" * 5000
    (row,) = eeqa.rows(Document(text, events=[Event("Die", Span.of(text, 20_000, 20_004))]))
    assert "died" in row["sentence"]
    assert len(row["sentence"]) < 1100


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)"])
def test_text_never_becomes_a_formula(tmp_path, text):
    documents = [all_one_event(text, meta={"change": "-5"})]
    write_documents(documents, tmp_path / "a.csv")
    header, row = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (header[6], row) == (f"'{text}", [f"'{text}"] * 4 + ["", "", f"'{text}", "-5"])
    write_documents(documents, tmp_path / "a.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active for cell in row]
    assert [cell.data_type for cell in cells if cell.value == text] == ["s"] * 6


def test_what_a_cell_cannot_hold_does_not_stop_the_writing(tmp_path):
    meta = {"nan": float("nan"), "long": "x" * 200_000, "id": 2**62}
    documents = [all_one_event("a\0\x1b\ud800\uffff", meta=meta)]
    assert write_documents(documents, tmp_path / "a.csv") == []
    assert "1 cell(s) were cut" in write_documents(documents, tmp_path / "a.xlsx")[0]
    _, row = openpyxl.load_workbook(tmp_path / "a.xlsx").active.values
    assert (row[0], row[-3], row[-1]) == (r"a\x00\x1b\ud800\uffff", None, str(2**62))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def failing():
        yield DOCUMENTS[0]
        raise EeqaError("stopped")

    path = tmp_path / "a.jsonl"
    path.write_text("old")
    path.chmod(0o600)
    with pytest.raises(EeqaError, match="stopped"):
        write_documents(failing(), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    write_documents(DOCUMENTS, path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_output_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "file").touch()
    for name, format, cause in [
        ("a.pdf", None, "--format"),
        ("a", "html", "cannot write html"),
        ("file/a.csv", None, "cannot be written"),
        (".", "csv", "folder"),
    ]:
        with pytest.raises(EeqaError, match=cause):
            write_documents(DOCUMENTS, tmp_path / name, format)


def test_an_input_is_no_output_under_any_name(tmp_path):
    (tmp_path / "in").mkdir()
    (source := tmp_path / "in" / "a.csv").touch()
    (tmp_path / "soft.csv").symlink_to(source)
    os.link(source, tmp_path / "hard.csv")
    for output in (source, tmp_path / "soft.csv", tmp_path / "hard.csv"):
        for given in (source, source.parent):
            with pytest.raises(EeqaError, match="also an input"):
                check_output(output, [given])


@pytest.mark.parametrize("columns", [40, 80, 200])
def test_the_table_shows_everything_within_the_width(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    shown = table(DOCUMENTS)
    assert max(map(len, shown.splitlines())) <= columns
    for part in ("1 event", ROW["sentence"], "(negated)", "0.90", "Person", ROW["Person"], "2  no events"):
        assert part in shown


def test_text_stays_text_in_the_table():
    shown = table([all_one_event("[bold]:cat:\x1b[2J\x9b\ud800")])
    assert shown.count("[bold]:cat:") == 6
    assert r"\x1b[2J\x9b\ud800" in shown
    assert "\x1b" not in shown


def test_the_table_streams():
    file = io.StringIO()

    def documents():
        yield DOCUMENTS[0]
        assert "Arrest" in file.getvalue()

    print_table(documents(), file)


def test_text_stays_text_in_messages(cli, tmp_path):
    done = cli("run", tmp_path / "[bold]\x1b]0;title\x07.txt")
    assert r"[bold]\x1b]0;title\x07.txt" in done.stderr


def test_a_spreadsheet_of_articles_gives_a_spreadsheet_of_events(cli, tmp_path):
    rows = ["id;Body;source", "a;Police arrested a man in Paris.;wire", "broken", "b;A soldier was killed.;"]
    (tmp_path / "in.csv").write_text("\n".join(rows))
    done = cli("run", tmp_path / "in.csv", "-o", tmp_path / "out.xlsx")
    assert done.returncode == 1
    assert "in.csv:3" in done.stderr
    events = pandas.read_excel(tmp_path / "out.xlsx").set_index("trigger")
    assert list(events.loc["arrested", ["document", "source"]]) == ["a", "wire"]
    assert events.loc["killed", "document"] == "b"


def test_output_can_be_piped_back_in(cli):
    first = cli("run", input="Police arrested a man in Paris.").stdout
    assert json.loads(first)["events"]
    assert cli("run", input=first).stdout == first


@pytest.mark.parametrize("format", ["table", "csv"])
def test_a_closed_pipe_ends_quietly(format):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "eeqa", "run", "--format", format]
    done = subprocess.run(command, input=b"A man died.", stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")
