import datetime
import zipfile

import openpyxl
import pytest

from eeqa import Document
from eeqa.formats import BadRecord, ReadOptions, read_documents

ANN, BOB = "Acme hired Ann in Paris.", 'Police arrested Bob, "the Fox"; he fled.'
QUOTED = '"' + BOB.replace('"', '""') + '"'


def read(path, *fields):
    items = read_documents([path], ReadOptions(text_fields=fields))
    return [str(x).removeprefix(f"{path.parent}/") if isinstance(x, BadRecord) else x for x in items]


def texts(items):
    return [item.text if isinstance(item, Document) else item for item in items]


@pytest.fixture
def table(tmp_path):
    def save(content, name="a.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


@pytest.mark.parametrize(
    "content",
    [
        f"id;text\n1;{ANN}\n2;{QUOTED}\n",
        f"sep=;\nid;text\n1;{ANN}\n2;{QUOTED}\n",
        f"id|text\n1|{ANN}\n2|{QUOTED}\n",
        f"id\ttext\n1\t{ANN}\n2\t{BOB}\n",
        f"ID, Full_Text \n1, {ANN}\n2, {QUOTED}\n",
        f"News, May 2024\nExported by,Ann\n\nid,text\n1,{ANN}\n,\n\n2,{QUOTED}\n,,\n",
        f"Article,,\nid,body,\n1,{ANN},\n2,{QUOTED},\n",
        f"text\n{ANN}\n{BOB}\n",
        f"Our news\ntext\n{ANN}\n{QUOTED}\n",
        f"report\n{ANN}\n{QUOTED}\n",
        f"Our news\nkind;what happened\narticle;{ANN}\nstory;{QUOTED}\n",
        f"body,text\nx,{ANN}\nbody,text\ny,{QUOTED}\n",
    ],
)
def test_the_text_is_found_in_tables_as_people_save_them(table, content):
    assert texts(read(table(content))) == [ANN, BOB]


def test_other_columns_are_carried_and_rows_are_named(table):
    path = table(f'Title,Body,Zip\nHired,"{ANN}\nNext line.",00123\n,{QUOTED},\n')
    assert read(path, "title", "BODY") == [
        Document(f"Hired\n\n{ANN}\nNext line.", id=f"{path}:2", meta={"Zip": "00123"}),
        Document(BOB, id=f"{path}:4", meta={"Zip": ""}),
    ]
    assert read(table(f"Id,text\na1,{ANN}\n")) == [Document(ANN, id="a1")]


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        (f"body,content\n{ANN},{ANN}\n", (), "--text-field, from: 'body', 'content'"),
        (f"old,new\n{ANN},{ANN}\n", (), "--text-field, from: 'old', 'new'"),
        (f"id,text\n1,{ANN}\n", ("txet",), "no column 'txet'; give --text-field one of: 'id', 'text'"),
        (f"1,{ANN}\n2,{ANN}\n", (), "no header"),
        (f"{ANN}\n{ANN}\n", (), "no header"),
    ],
)
def test_a_table_that_leaves_doubt_is_not_guessed_at(table, content, fields, cause):
    (problem,) = read(table(content), *fields)
    assert cause in problem


@pytest.mark.parametrize(
    ("row", "cause"), [("2,Ann, Bob and Cy left.", "3 cell"), ("2", "1 cell"), ('2,"He left.', "quote")]
)
def test_a_bad_row_is_placed_and_the_rest_are_read(table, row, cause):
    first, problem, *rest = texts(read(table(f"id,text\n1,{ANN}\n{row}\n3,{ANN}\n4,{QUOTED}\n")))
    assert [first, *rest] == [ANN, ANN, BOB]
    assert problem.startswith("a.csv:3: ")
    assert cause in problem


def test_tsv_needs_no_quoting(table):
    said = '"We won," she said.'
    assert texts(read(table(f"id\ttext\n1\t{said}\n2\t{ANN}\n", "a.tsv"))) == [said, ANN]


def test_rows_without_text_are_pointed_out(table, caplog):
    assert texts(read(table(f"id,text\n1,\n2,{ANN}\n"))) == ["", ANN]
    assert "a.csv:2" in caplog.text


def test_a_workbook_as_people_save_it(workbook, caplog):
    day = datetime.datetime(2024, 5, 1)
    path = workbook(
        Notes=[["This workbook holds the news of May and June."]],
        May=[["Our news"], [], [None, "ID", "Text ", "Day", "Views"], [None, 1, ANN, day, 2.5], [], []],
        June=[["body"], [BOB]],
    )
    assert read(path) == [
        Document(ANN, id="1", meta={"Day": "2024-05-01", "Views": 2.5}),
        Document(BOB, id=f"{path}[June]:2"),
    ]
    assert "Skipped the sheet 'Notes'" in caplog.text


def test_a_damaged_workbook_says_so(table):
    assert "save it again as .xlsx" in read(table("id,text\n", "a.xlsx"))[0]


def test_a_workbook_resolves_no_entity(workbook, tmp_path):
    with zipfile.ZipFile(workbook(A=[["text"], ["MARK"]])) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    with zipfile.ZipFile(tmp_path / "b.xlsx", "w") as changed:
        for name, part in parts.items():
            doctype = b'<!DOCTYPE x [<!ENTITY e "expanded">]>' * (b"MARK" in part)
            changed.writestr(name, doctype + part.replace(b"MARK", b"&e;"))
    (problem,) = read(tmp_path / "b.xlsx")
    assert "EntitiesForbidden" in problem
