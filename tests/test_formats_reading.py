import gzip
import json
import subprocess
import sys
import textwrap

import pytest

from eeqa import Document, EeqaError
from eeqa.formats import BadRecord, ReadOptions, read_documents, read_labelled
from eeqa.formats.base import MAX_NESTING, MAX_TEXT
from eeqa.text.sentences import split_sentences

ANN, BOB = "Acme hired Ann.", "Police arrested Zoë, a baker."
LINES = f'{{"text": "{ANN}"}}\n{{"text": "{BOB}"}}\n'
ARTICLE = [
    "Police arrested a baker in Zürich on Monday, after a long search through the old town and its markets.",
    "The baker was charged with fraud on Tuesday, and a judge sentenced him to two years in prison.",
    "His lawyer said that he would appeal, and that the bakery would stay open for as long as it could.",
]
PAGE = f"""<!doctype html><html><head><title>Baker held</title><script>var hired = 1</script></head><body>
<nav><a href="/">Home</a> <a href="/world">World</a></nav>
<article><h1>Baker held</h1>{"".join(f"<p>{each}</p>" for each in ARTICLE)}</article>
<footer>Subscribe to our newsletter</footer></body></html>"""
SAMPLES = {
    "a.txt": f"{ANN}\n\n{BOB}\n",
    "a.md": f"# {ANN}\n\n{BOB}\n",
    "a.html": PAGE,
    "a.jsonl": LINES,
    "a.json": json.dumps([{"text": ANN}, {"text": BOB}], indent=2, ensure_ascii=False),
    "a.csv": f'id,text\n1,{ANN}\n2,"{BOB}"\n',
    "a.tsv": f"id\ttext\n1\t{ANN}\n2\t{BOB}\n",
}


@pytest.fixture
def read(tmp_path):
    """Save a file and read it. A document comes back whole, a bad record as its message."""

    def save_and_read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        items = read_documents([path], ReadOptions(**options))
        return [str(x).removeprefix(f"{tmp_path}/") if isinstance(x, BadRecord) else x for x in items]

    return save_and_read


def texts(items):
    return [item.text if isinstance(item, Document) else item for item in items]


def words(items):
    return [item.text.split() for item in items]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, name):
    content = SAMPLES[name]
    clean = words(read(name, content))
    assert "Police" in clean[-1]
    assert words(read(name, "\ufeff" + content)) == clean
    assert words(read(name, "\ufeff" + content, encoding="utf-8")) == clean
    assert words(read(name, content.replace("\n", "\r\n"))) == clean
    assert words(read(name, content.replace("\n", "\r"))) == clean
    assert words(read(name.upper(), "\n" + content + "\n\n")) == clean
    assert words(read(name + ".gz", gzip.compress(content.encode()))) == clean
    for encoding in ("cp1252", "utf-16"):
        assert words(read(name, content.encode(encoding), encoding=encoding)) == clean


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_a_wrong_encoding_is_named_once_and_garbles_nothing(read, name, encoding):
    *good, problem = texts(read(name, SAMPLES[name].encode(encoding)))
    assert "--encoding" in problem
    assert good in ([], [ANN])


@pytest.mark.parametrize("name", SAMPLES)
def test_an_empty_file_has_no_text(read, name):
    assert texts(read(name, "")) in ([], [""])


def test_plain_text_is_kept_exactly_so_offsets_fit_the_file(read):
    assert texts(read("a.txt", " One.\r\n\r\nTwo.\r\n")) == [" One.\r\n\r\nTwo.\r\n"]


def test_markdown_gives_its_prose(read):
    source = """\
        ---
        title: Hidden
        ---
        # Big *news*

        Acme **hired** [Ann](https://example.org/fired) in
        `Paris` &amp; Rome. ![photo](a.png)

        ```
        kill -9
        ```
        - One
        - Two<br>lines

        <div>In a <b>box</b></div>
        """
    (document,) = read("a.md", textwrap.dedent(source))
    assert document.text == "Big news\n\nAcme hired Ann in Paris & Rome.\n\nOne\n\nTwo lines\n\nIn a box"


def test_html_gives_its_main_text(read):
    (document,) = read("a.html", PAGE)
    assert document.text.split("\n\n") == ["Baker held", *ARTICLE]
    assert document.meta == {"title": "Baker held"}
    assert texts(read("b.html", f"<p>{ANN}</p>")) == [ANN]


def test_html_resolves_no_entity(read, tmp_path):
    (tmp_path / "secret").write_text("swordfish")
    doctype = f'<!DOCTYPE html [<!ENTITY x SYSTEM "file://{tmp_path}/secret">]>'
    (document,) = read("a.xhtml", f"{doctype}<html><body><p>{ANN} &x;</p></body></html>")
    assert ANN in document.text
    assert "swordfish" not in document.text


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        json.dumps([ANN, BOB]),
        json.dumps({"status": "ok", "articles": [{"content": ANN}, {"content": BOB}]}),
        json.dumps({"Text": ANN}, indent=2) + "\n" + json.dumps({"Text": BOB}, indent=2),
    ],
)
def test_json_in_its_usual_shapes(read, content):
    assert texts(read("a.json", content)) == [ANN, BOB]


def test_text_fields_are_joined_and_the_rest_carried(read):
    content = (
        '{"id": 7, "Headline": "Hired", "body": "Acme hired Ann.", "url": "u"}\n{"body": "No headline."}'
    )
    first, second = read("a.jsonl", content, text_fields=("headline", "body"))
    assert first == Document("Hired\n\nAcme hired Ann.", id=7, extra={"url": "u"})
    assert second.text == "No headline."


def test_a_misspelt_text_field_is_pointed_out(read, caplog):
    assert texts(read("a.jsonl", '{"title": "T", "body": "B"}', text_fields=("titel", "body"))) == ["B"]
    assert "'titel'" in caplog.text


def test_offsets_into_another_text_are_dropped(read):
    record = {"title": "Hi", "text": ANN, "sentences": [[0, 15]]}
    assert read("a.jsonl", json.dumps(record), text_fields=("title", "text")) == [Document(f"Hi\n\n{ANN}")]
    assert read("a.jsonl", json.dumps(record), text_fields=("text",))[0].sentences == [(0, 15)]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('{"text": 5}', "must be a string"),
        ('{"title": "x"}', "--text-field"),
        ('{"body": "x", "content": "y"}', "'body', 'content'"),
        ("17", "JSON object"),
        ('{"text": "", "n": ' + "1" * 5000 + "}", "digits"),
        ('{"text": "", "x": ' + "[" * MAX_NESTING + "]" * MAX_NESTING + "}", "nested"),
        ('{"text": "", "x": ' + "[" * 100_000 + "}", "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_is_placed_and_the_rest_are_read(read, name, line, cause):
    first, problem, last = texts(read(name, LINES.replace("\n", f"\n{line}\n", 1)))
    assert (first, last) == (ANN, BOB)
    assert problem.startswith(f"{name}:2: ")
    assert cause in problem


def test_a_bad_record_in_an_indented_list_costs_only_itself(read):
    content = json.dumps([{"text": ANN}, {"text": "x", "meta": {"a": [{}]}}, {"text": BOB}], indent=2)
    first, problem, last = texts(read("a.json", content.replace('"x"', "x")))
    assert (first, last) == (ANN, BOB)
    assert problem.startswith("a.json:6: not valid JSON")


def test_files_that_are_cut_off_say_so(read):
    assert "not valid JSON" in texts(read("a.json", f'[{{"text": "{ANN}"}},'))[1]
    assert "cannot be read" in texts(read("a.jsonl.gz", gzip.compress(LINES.encode())[:-9]))[-1]


def test_deep_pages_are_refused(read):
    assert "nested" in read("a.html", "<div>" * 5000 + ANN)[0]
    assert "nested" in read("a.md", ">" * 5000 + ANN)[0]


def test_large_documents_go_through_and_huge_ones_are_refused(read):
    for text in ("x" * 300_000, f"{ANN} " * 650_000):
        assert texts(read("a.txt", text)) == [text]
        assert texts(read("a.jsonl", json.dumps({"text": text}))) == [text]
        assert texts(read("a.csv", f"id,text\n1,{text}\n")) == [text]
    assert f"limit of {MAX_TEXT:,}" in read("a.txt.gz", gzip.compress(b"x" * 2**20) * 1000)[0]


def test_a_folder_is_read_in_order_and_says_what_it_skips(tmp_path, caplog):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    for name in ("b.txt", "a.md", "sub/c.txt", ".hidden.txt", "~$open.xlsx", "scan.pdf"):
        (tmp_path / name).write_text(name)
    assert texts(read_documents([tmp_path])) == ["a.md", "b.txt", "sub/c.txt"]
    assert "Skipped 1 file" in caplog.text
    assert texts(read_documents([tmp_path], ReadOptions(format="markdown"))) == ["a.md"]


def test_what_cannot_be_read_is_named(read, tmp_path):
    assert "no file that ends in" in str(next(read_documents([tmp_path])))
    assert "--input-format" in read("a.pdf", "%PDF")[0]
    assert texts(read("a.dat", LINES, format="jsonl")) == [ANN, BOB]
    with pytest.raises(EeqaError, match="no such file"):
        read_documents([tmp_path / "missing.txt"])
    with pytest.raises(EeqaError, match="Unknown encoding"):
        ReadOptions(encoding="zip")
    (tmp_path / "gold.jsonl").write_text(LINES + "{\n")
    with pytest.raises(EeqaError, match=r"gold\.jsonl:3"):
        read_labelled(tmp_path / "gold.jsonl")


@pytest.mark.parametrize(
    ("piped", "expected"),
    [
        (f"{ANN}\n{BOB}", [f"{ANN}\n{BOB}"]),
        ("[Reuters] {x} Hi", ["[Reuters] {x} Hi"]),
        ("\ufeff" + LINES, [ANN, BOB]),
        (SAMPLES["a.json"], [ANN, BOB]),
        (json.dumps({"text": ANN}, indent=2) * 2, [ANN, ANN]),
    ],
)
@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_pipe_holds_text_or_records(name, piped, expected):
    script = f"from eeqa.formats import read_labelled as r; print(ascii([d.text for d in r({name!r})]))"
    done = subprocess.run([sys.executable, "-c", script], input=piped.encode(), capture_output=True)
    assert done.stdout.decode().strip() == ascii(expected)


def test_listing_formats_imports_none_of_their_libraries():
    script = "import sys, eeqa.formats.plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"lxml", "markdown_it", "numpy", "openpyxl", "rich", "trafilatura"} & set(loaded)


STORY = [
    "Baker held in Zurich",
    " ".join(ARTICLE),
    'Rebels attacked the town of Port St. Mary on Friday. "We killed 17 soldiers," General Juan Carlos '
    "Ortega told Reuters. The United Nations Security Council met in New York on Saturday.",
]


def wrapped(width, newline="\n", indent=""):
    paragraphs = (textwrap.fill(each, width, initial_indent=indent) for each in STORY)
    return "\n\n".join(paragraphs).replace("\n", newline)


@pytest.mark.parametrize(("newline", "indent"), [("\n", ""), ("\r\n", "    "), (" \n", "")])
def test_hard_wrapping_changes_no_sentence(newline, indent):
    def sentences(text):
        return [text[start:end].split() for start, end in split_sentences(text)]

    for width in range(30, 133):
        assert sentences(wrapped(width, newline, indent)) == sentences(wrapped(10_000)), width


def test_hard_wrapping_changes_no_event(extractor):
    def events(text):
        return [
            (event.type, event.trigger.text.split(), [(a.role, a.text.split()) for a in event.arguments])
            for event in extractor(text).events
        ]

    assert events(wrapped(40)) == events(wrapped(72, "\r\n")) == events(wrapped(10_000)) != []


def test_a_file_that_is_all_faults_is_given_up(read):
    assert "nothing after this" in read("a.json", '{"text": x}\n' * 5000)[-1]
    assert "nothing after this" in read("a.csv", "id,text,x\n" + '1",a,"b\n' * 50_000)[-1]
