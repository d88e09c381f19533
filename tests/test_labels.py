import gzip
import json
import re
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from eeqa.cli.convert import command
from eeqa.document import Argument, Document, Event, Span
from eeqa.errors import InputError
from eeqa.evaluation.scores import items
from eeqa.formats import BadRecord, read_documents, read_labelled, write_documents
from eeqa.schemas.files import load_schema

WRITABLE = ["brat", "bionlp", "textee", "oneie", "wikievents", "dygie", "du-cardie"]
WORDS = ["Acme", "hired", "Ann", "Lee", ".", "Bob", "quit", "."]
SENTENCES = ["Acme hired Ann Lee.", "Bob quit."]
MENTIONS = {
    "entity_mentions": [
        {"id": "a", "start": 2, "end": 4, "entity_type": "PER"},
        {"id": "b", "start": 5, "end": 6, "entity_type": "PER"},
    ],
    "event_mentions": [
        {
            "event_type": kind,
            "trigger": {"start": at, "end": at + 1},
            "arguments": [{"entity_id": who, "role": "Person"}],
        }
        for kind, at, who in (("Hire", 1, "a"), ("Quit", 6, "b"))
    ],
}
DYGIE_EVENTS = [[[[1, "Hire"], [2, 3, "Person"]]], [[[6, "Quit"], [5, 5, "Person"]]]]
OFFSETS = [[w, *m.span()] for w, m in zip(WORDS, re.finditer(r"\w+|\.", " ".join(SENTENCES)), strict=True)]
SAMPLES = {
    "textee": [{"doc_id": "d", "wnd_id": "d-1", "text": " ".join(WORDS), "tokens": WORDS} | MENTIONS],
    "oneie": [{"doc_id": "d", "sent_id": "d-1", "sentence": "other text", "tokens": WORDS} | MENTIONS],
    "wikievents": [
        {"doc_id": "d", "tokens": WORDS, "text": "".join(SENTENCES)}
        | {"sentences": [[OFFSETS[:5], SENTENCES[0]], [OFFSETS[5:], SENTENCES[1]]]}
        | MENTIONS
    ],
    "dygie": [{"doc_key": "d", "sentences": [WORDS[:5], WORDS[5:]], "events": DYGIE_EVENTS}],
    "du-cardie": [
        {"sentence": WORDS[:5], "s_start": 0, "event": DYGIE_EVENTS[0]},
        {"sentence": WORDS[5:], "s_start": 5, "event": [[[6, 6, "Quit"], [5, 5, "Person"]]]},
    ],
}
EXPECTED = [("Hire", "hired", [("Person", "Ann Lee")]), ("Quit", "quit", [("Person", "Bob")])]
SAVED_AS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
}


def told(document):
    return [(e.type, e.trigger.text, [(a.role, a.text) for a in e.arguments]) for e in document.events]


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def convert(*arguments):
    return CliRunner().invoke(command, [*map(str, arguments)])


def round_trip(documents, folder, name):
    path = folder / (name if name.startswith("b") else "out.json")
    notes = write_documents(documents, path, name)
    return read_labelled(path), " ".join(notes)


@pytest.mark.parametrize("name", SAMPLES)
def test_token_formats_are_recognised_however_they_are_saved(name, tmp_path):
    text = lines(SAMPLES[name])
    paths = [
        save(tmp_path / "a.jsonl", text),
        save(tmp_path / "b.JSON", SAVED_AS["windows"](f"\n{text}\n")),
        save(tmp_path / "c.json", json.dumps(SAMPLES[name], indent=2)),
        tmp_path / "d.jsonl.gz",
    ]
    paths[-1].write_bytes(gzip.compress(text.encode()))
    for path in paths:
        assert [told(document) for document in read_labelled(path)] == [EXPECTED]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_bad_record_is_named_and_the_rest_are_read(name, tmp_path):
    good = lines(SAMPLES[name][:1])
    out_of_range = good.replace('"end": 4', '"end": 40').replace("[2, 3,", "[2, 30,")
    path = save(tmp_path / "a.jsonl", '{"cut": \n' + good + out_of_range + "7\n" + good)
    found = list(read_documents([path]))
    assert sorted(each.place for each in found if isinstance(each, BadRecord)) == [
        f"{path}:{line}" for line in (1, 3, 4)
    ]
    assert [told(each)[0] for each in found if isinstance(each, Document)] == [EXPECTED[0]] * 2


@pytest.mark.parametrize("name", SAMPLES)
def test_a_field_of_any_wrong_shape_gives_no_traceback(name, tmp_path):
    def spoilt(value):
        yield from (None, "x", -1, [], {}, [[None]])
        for key in (
            range(len(value))[:2] if isinstance(value, list) else value if isinstance(value, dict) else ()
        ):
            for other in spoilt(value[key]):
                copy = value.copy()
                copy[key] = other
                yield copy

    good = SAMPLES[name][0]
    found = list(read_documents([save(tmp_path / "a.jsonl", lines([good, *spoilt(good), good]))]))
    assert told(found[-1])[0] == EXPECTED[0]
    assert any(isinstance(each, BadRecord) for each in found)


def test_wikievents_gets_its_spaces_and_its_chains(tmp_path):
    save(tmp_path / "coref" / "dev.jsonlines", lines([{"doc_key": "d", "clusters": [["a", "b"]]}]))
    [document] = read_labelled(save(tmp_path / "dev.jsonl", lines(SAMPLES["wikievents"])))
    assert [document.text[a:b] for a, b in document.sentences] == SENTENCES
    assert [document.text[a:b] for a, b in document.coreference[0]] == ["Ann Lee", "Bob"]


def test_dygie_predictions_come_before_the_gold_beside_them(tmp_path):
    predicted = {"predicted_events": [[[[1, "Fire", 3.5, 0.75], [0, 0, "Employer", 1.0, 0.5]]], []]}
    [document] = read_labelled(save(tmp_path / "a.json", lines([SAMPLES["dygie"][0] | predicted])))
    assert told(document) == [("Fire", "hired", [("Employer", "Acme")])]
    assert document.events[0].score == 0.75


def test_written_token_formats_count_as_their_tools_do(tmp_path):
    [document] = read_labelled(save(tmp_path / "a.jsonl", lines(SAMPLES["wikievents"])))
    for name in ("dygie", "textee"):
        write_documents([document], tmp_path / f"{name}.json", name)
    dygie, textee = (json.loads((tmp_path / f"{name}.json").read_text()) for name in ("dygie", "textee"))
    assert dygie.items() >= SAMPLES["dygie"][0].items()
    assert textee["tokens"] == WORDS
    assert [(each["start"], each["end"]) for each in textee["entity_mentions"]] == [(2, 4), (5, 6)]


@st.composite
def labelled(draw):
    pieces = ["Ann", "é", "e\u0301", "😀", "東京", " ", "\n", "\r\n", "\t", "\xa0", "\u2028", ". ", '"', "-"]
    text = "A" + "".join(draw(st.lists(st.sampled_from(pieces), max_size=20)))
    solid = st.sampled_from([n for n, letter in enumerate(text) if not letter.isspace()])
    spans = st.tuples(solid, solid).map(lambda ends: Span.of(text, min(ends), max(ends) + 1))
    names = st.sampled_from(["Life.Die", "Life_Die", "ARG", "ARG2", "a b:c", "攻撃", "被害"])
    arguments = st.builds(lambda role, s: Argument(role, s.text, s.start, s.end), names, spans)
    events = st.builds(Event, names, spans, st.lists(arguments, max_size=3))
    return Document(text, id="d", events=draw(st.lists(events, max_size=3)))


@pytest.mark.parametrize("name", WRITABLE)
@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(document=labelled())
def test_round_trips_keep_the_text_and_every_label_or_say_so(name, document, tmp_path_factory):
    [back], notes = round_trip([document], tmp_path_factory.mktemp("trip"), name)
    assert (back.id, back.text) == ("d", document.text)
    assert items(back.events, "AC") == items(document.events, "AC")
    if not (name == "dygie" and "longer triggers" in notes):
        assert sorted(back.events, key=repr) == sorted(document.events, key=repr)
        assert not notes


@pytest.mark.parametrize("name", WRITABLE)
def test_what_a_format_cannot_hold_is_reported(name, tmp_path):
    [plain] = read_labelled(save(tmp_path / "a.jsonl", lines(SAMPLES["wikievents"])))
    link = {"type": "Knows", "from": [11, 18], "to": [20, 23]}
    document = replace(plain, meta={"k": 1}, coreference=[[(11, 18), (20, 23)]])
    document.extra |= {"relations": [link], "source": "wire"}
    event = document.events[0]
    event.status, event.score, event.arguments[0].phrase = "negated", 0.5, Span.of(plain.text, 5, 18)
    [back], notes = round_trip([document], tmp_path, name)
    kept = {
        "meta": back.meta == document.meta,
        "coreference": back.coreference == document.coreference,
        "source": "source" in back.extra,
        "status": back.events[0].status == "negated",
        "score": back.events[0].score == 0.5,
        "phrase": back.events[0].arguments[0].phrase is not None,
    }
    assert kept == {field: f"'{field}'" not in notes for field in kept}
    assert (back.extra["entities"], back.extra["relations"]) == (document.extra["entities"], [link])


BRAT_TEXT = "Gene note\nFoxo and Myc did not block growth of red and white cells.\n"
BRAT_SPANS = "T1\tGene 10 14\tFoxo\nT2\tGene 19 22\tMyc\nT3\tCell 47 50;61 66\tred cells\n"
BRAT_EVENTS = (
    "E1\tBlock:T4 Cause:T1 Cause2:T2 Theme:E2\nT4\tBlock 31 36\tblock\nT5\tGrowth 37 43\tgrowth\n"
    "E2\tGrowth:T5 Theme:T3 \nM1\tNegation E1\nA2\tDegree E2 High\n*\tEquiv T1 T2\nR1\tIn Arg1:T1 Arg2:T3\t\n"
)


@pytest.mark.parametrize("saved", SAVED_AS.values())
@pytest.mark.parametrize(
    "files", [{"a.ann": BRAT_SPANS + BRAT_EVENTS}, {"a.a1": BRAT_SPANS, "a.a2": BRAT_EVENTS}]
)
def test_brat_is_read_whole_and_survives_a_round_trip(files, saved, tmp_path):
    for name, text in (files | {"a.txt": BRAT_TEXT}).items():
        save(tmp_path / "in" / name, saved(text))
    [document] = read_labelled(tmp_path / "in")
    assert document.text == BRAT_TEXT
    assert told(document) == [
        ("Block", "block", [("Cause", "Foxo"), ("Cause", "Myc"), ("Theme", "growth")]),
        ("Growth", "growth", [("Theme", "red and white cells")]),
    ]
    assert [event.status for event in document.events] == ["negated", "actual"]
    assert document.coreference == [[(10, 14), (19, 22)]]
    [ours], _ = round_trip([document], tmp_path, "json")
    assert round_trip([ours], tmp_path, "brat") == ([document], "")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("T1\tGene 11 15\tFoxo\n", "a.ann:1: the label quotes 'Foxo', but the text there is 'oxo '"),
        ("T1\tGene 10 999\n", "a.ann:1: the label quotes"),
        (BRAT_SPANS + "E1\tBlock:T9\n", "a.ann:4: 'T9' is not defined"),
        (BRAT_SPANS + "T1\tGene 10 14\tFoxo\n", "a.ann:4: the id 'T1' is used twice"),
        ("T1,Gene,10,14\n", "a.ann:1: .* is not a brat annotation"),
        (BRAT_SPANS + "R1\tIn Arg1:T1\n", "a.ann:4: a relation needs two"),
    ],
)
def test_bad_brat_names_its_line(labels, message, tmp_path):
    save(tmp_path / "a.txt", BRAT_TEXT)
    with pytest.raises(InputError, match=message):
        read_labelled(save(tmp_path / "a.ann", labels))


def test_brat_offsets_may_count_a_bom_and_both_line_end_characters(tmp_path):
    save(tmp_path / "a.txt", "\ufeffNews\r\nAnn died.")
    [document] = read_labelled(save(tmp_path / "a.ann", "T1\tDie 11 15\tdied\nE1\tDie:T1\n"))
    assert (document.text, document.events[0].trigger) == ("News\r\nAnn died.", Span("died", 10, 14))


def test_brat_output_declares_what_it_uses_and_can_be_corrected(tmp_path):
    text = "Ann died in Rome."
    events = [Event("Life.Die", Span.of(text, 4, 8), [Argument("Victim", "Ann", 0, 3)], status="actual")]
    write_documents([Document(text, id="a", events=events)], tmp_path / "b", "brat", load_schema("ace2005"))
    conf = (tmp_path / "b" / "annotation.conf").read_text()
    assert re.findall(r"(?m)^\[(\w+)\]$", conf) == ["entities", "relations", "events", "attributes"]
    assert "\nLife_Die\tVictim*:<ANY>" in conf and "\nJustice_Pardon\t" in conf and "\nNegation\t" in conf
    labels = tmp_path / "b" / "a.ann"
    corrected = labels.read_text().replace("Victim:T2", "Victim:T2 Place:T3")
    labels.write_text(corrected + "T3\tEntity 12 16\tRome\nA1\tSpeculation E1\n")
    [document] = read_labelled(tmp_path / "b")
    assert told(document) == [("Life.Die", "died", [("Victim", "Ann"), ("Place", "Rome")])]
    assert document.events[0].status == "other"


def test_brat_file_names_stay_in_the_folder_and_apart(tmp_path):
    ids = ["../up", "/root", ".hidden", "A", "a", "a", None, "東" * 300]
    documents = [Document(f"Text {n}.", id=name) for n, name in enumerate(ids)]
    back, notes = round_trip(documents, tmp_path, "brat")
    assert sorted(each.text for each in back) == [each.text for each in documents]
    assert [each.name for each in tmp_path.iterdir()] == ["brat"]
    assert "changes ids" in notes


def test_spans_that_no_event_names_are_pointed_out_and_can_be_linked(tmp_path, caplog):
    save(tmp_path / "a.txt", BRAT_TEXT)
    labels = save(tmp_path / "a.ann", "T1\tGene 10 14\tFoxo\nT2\tBlock 31 36\tblock\nE1\tBlock:T2\n")
    [document] = read_labelled(labels)
    assert (document.events[0].arguments, document.events[0].status) == ([], None)
    assert "--link-spans" in caplog.text
    convert(labels, "--link-spans", "-o", tmp_path / "out.jsonl")
    assert told(read_labelled(tmp_path / "out.jsonl")[0]) == [("Block", "block", [("Gene", "Foxo")])]


SGM = '<DOC>\n<DOCID> N1 </DOCID>\n<TEXT\n kind="x">\nB&amp;Q never hired the cook on Monday. She left.\n</TEXT>\n</DOC>\n'  # noqa: E501
PLAIN = re.sub("<[^>]*>", "", SGM)


def charseq(tag, words):
    start = PLAIN.index(words)
    return f'<{tag}><charseq START="{start}" END="{start + len(words) - 1}">{words}</charseq></{tag}>'


def mention(name, extent, head):
    return f'<entity_mention ID="{name}">{charseq("extent", extent)}{charseq("head", head)}</entity_mention>'


APF = f"""<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file><document DOCID="N1">
<entity ID="E1">{mention("E1-1", "B&amp;Q", "B&amp;Q")}</entity>
<entity ID="E2">{mention("E2-1", "the cook", "cook")}{mention("E2-2", "She", "She")}</entity>
<timex2 ID="T1"><timex2_mention ID="T1-1">{charseq("extent", "Monday")}</timex2_mention></timex2>
<event ID="V1" TYPE="Personnel" SUBTYPE="Start-Position" POLARITY="Negative" MODALITY="Asserted">
<event_mention ID="V1-1">{charseq("anchor", "hired")}
<event_mention_argument REFID="E1-1" ROLE="Entity"/><event_mention_argument REFID="E2-1" ROLE="Person"/>
<event_mention_argument REFID="T1-1" ROLE="Time-Within"/></event_mention></event>
</document></source_file>
"""


def ace(folder, apf=APF, sgm=SGM, name="N1"):
    save(folder / f"{name}.sgm", sgm)
    return save(folder / f"{name}.apf.xml", apf.replace('DOCID="N1"', f'DOCID="{name}"'))


@pytest.mark.parametrize("saved", SAVED_AS.values())
def test_ace_gives_heads_phrases_status_and_chains(saved, tmp_path):
    ace(tmp_path, saved(APF), saved(SGM))
    [document] = read_labelled(tmp_path)
    arguments = [("Entity", "B&amp;Q"), ("Person", "cook"), ("Time", "Monday")]
    assert told(document) == [("Personnel.Start-Position", "hired", arguments)]
    assert (document.id, document.text, document.events[0].status) == ("N1", PLAIN, "negated")
    assert document.events[0].arguments[1].phrase.text == "the cook"
    assert [[PLAIN[a:b] for a, b in chain] for chain in document.coreference] == [["cook", "She"]]


def test_ace_opens_no_dtd_and_resolves_no_entity(tmp_path):
    save(tmp_path / "apf.v5.1.1.dtd", '<!ATTLIST event POLARITY CDATA "Negative">')
    assert (
        read_labelled(ace(tmp_path, APF.replace('POLARITY="Negative"', "")))[0].events[0].status == "actual"
    )
    for entity in ('"Hire"', f'SYSTEM "{save(tmp_path / "note", "Hire").as_uri()}"'):
        apf = APF.replace('.dtd">', f'.dtd" [<!ENTITY e {entity}>]>').replace(">hired<", ">&e;<")
        with pytest.raises(InputError, match="declares XML entities"):
            read_labelled(ace(tmp_path, apf))


@pytest.mark.parametrize(
    ("apf", "sgm", "message"),
    [
        (APF[:-30], SGM, "not valid XML"),
        (APF, "Edited. " + SGM, "quotes differ from the .sgm"),
        (APF.replace('REFID="T1-1"', 'REFID="T9"'), SGM, "'T9', which is no mention"),
        (APF.replace('START="', 'START="x'), SGM, "whole numbers"),
        (APF.replace("anchor", "other"), SGM, "has no anchor"),
    ],
)
def test_bad_ace_names_its_cause(apf, sgm, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_labelled(ace(tmp_path, apf, sgm))


def test_split_lists_pick_the_final_copy_of_each_document(tmp_path):
    corpus = tmp_path / "English"
    ace(corpus / "nw" / "adj", APF.replace("Personnel", "Draft"))
    for name in ("N1", "N2.01", "N3"):
        ace(corpus / "nw" / "timex2norm", name=name)
    with pytest.raises(InputError, match="give a split list"):
        read_labelled(corpus)
    listing = save(tmp_path / "dev.txt", SAVED_AS["windows"]("nw/timex2norm/N2.01.sgm\n\nN1\n"))
    convert(corpus, "--split", listing, "-o", tmp_path / "dev.jsonl")
    documents = read_labelled(tmp_path / "dev.jsonl")
    assert [(each.id, each.events[0].type[:9]) for each in documents] == [
        ("N2.01", "Personnel"),
        ("N1", "Personnel"),
    ]
    assert read_labelled(listing.rename(corpus / "dev.filelist")) == documents
    with pytest.raises(InputError, match=r"filelist:2: .* 'N4'"):
        read_labelled(save(corpus / "test.filelist", "N3\nN4\n"))


@pytest.mark.parametrize("output", ["a.ann", "a.txt", "N1.sgm", "link.jsonl"])
def test_convert_never_overwrites_what_it_reads(output, tmp_path):
    inputs = [save(tmp_path / "a.ann", BRAT_SPANS), save(tmp_path / "all.filelist", "N1\n")]
    (tmp_path / "link.jsonl").symlink_to(save(tmp_path / "a.txt", BRAT_TEXT))
    ace(tmp_path)
    before = (tmp_path / output).read_bytes()
    assert "also an input" in str(convert(*inputs, "-o", tmp_path / output, "--format", "jsonl").exception)
    assert (tmp_path / output).read_bytes() == before


def test_convert_finishes_the_good_records_and_then_fails(cli, tmp_path):
    source = save(tmp_path / "a.jsonl", lines(SAMPLES["textee"]) + "{\n" + lines(SAMPLES["textee"]))
    result = cli("convert", source, "-o", tmp_path / "out", "--format", "brat")
    assert result.returncode == 1
    assert "a.jsonl:2: not valid JSON" in result.stderr and "no place for the 'sentences'" in result.stderr
    assert [told(each) for each in read_labelled(tmp_path / "out")] == [EXPECTED] * 2


def test_convert_gives_names_the_schemas_spelling(tmp_path):
    text = lines(SAMPLES["textee"]).replace("Hire", "personnel:start_position").replace('Person"', 'PERSON"')
    source = save(tmp_path / "a.jsonl", text.replace("Quit", "Personnel.End-Position.Retire"))
    result = convert(source, "--schema", "ace2005", "-o", tmp_path / "out.jsonl")
    assert told(read_labelled(tmp_path / "out.jsonl")[0]) == [
        ("Personnel.Start-Position", "hired", [("Person", "Ann Lee")]),
        ("Personnel.End-Position", "quit", [("Person", "Bob")]),
    ]
    assert "Renamed PERSON to the schema's Person" in result.stderr


def test_the_real_textee_file_has_the_events_of_the_prepared_one(shared_data):
    theirs = read_labelled(shared_data / "formats" / "textee_phee_dev.jsonl")
    ours = read_labelled(shared_data / "phee" / "dev.jsonl")
    assert [items(each.events, "AI+") for each in theirs] == [items(each.events, "AI+") for each in ours]
