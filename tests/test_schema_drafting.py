import json

import pytest

from eeqa import Argument, Document, Event, InputError, Span
from eeqa.schemas.drafting import draft_schema
from eeqa.schemas.files import load_schema, parse_schema, schema_to_toml


def labelled(text, kind, trigger, **roles):
    def place(words):
        return words, text.index(words), text.index(words) + len(words)

    arguments = [Argument(role, *place(words)) for role, words in roles.items()]
    return Document(text, events=[Event(kind, Span(*place(trigger)), arguments)])


SALES = [
    labelled("Acme sold kettles in Paris.", "Trade.Sale", "sold", Seller="Acme", Goods="kettles", At="Paris"),
    labelled("Sold on Monday: 40 cars.", "Trade.Sale", "Sold", Closing="Monday", Number="40", Goods="cars"),
    labelled("She got an offer today.", "Trade.Sale", "offer", Other_side="She", Time="today"),
]


def test_a_draft_guesses_kinds_questions_and_triggers():
    sale = draft_schema(SALES).types["Trade.Sale"]
    assert sale.triggers == ("sold", "offer")
    assert {role.name: (role.kind, role.question) for role in sale.roles} == {
        "Goods": ("other", "What is the goods in the sale event?"),
        "At": ("place", "Where is the at in the sale event?"),
        "Closing": ("time", "When is the closing in the sale event?"),
        "Number": ("other", "What is the number in the sale event?"),
        "Other_side": ("person", "Who is the other side in the sale event?"),
        "Seller": ("person", "Who is the seller in the sale event?"),
        "Time": ("time", "When did the sale event happen?"),
    }
    assert draft_schema(reversed(SALES)) == draft_schema(SALES)


def test_spans_are_heads_only_when_nearly_all_are():
    phrases = [labelled("They sold the old cars.", "Trade.Sale", "sold", Goods="the old cars")] * 3
    assert draft_schema(SALES).types["Trade.Sale"].spans == "head"
    assert draft_schema(SALES + phrases).types["Trade.Sale"].spans == "phrase"


def test_odd_labels_give_a_valid_schema():
    documents = [
        labelled('A → "b".', name, "→", **{"#": "A"}) for name in ('x "y"', "事件", "a.", "rail::Stop")
    ]
    schema = draft_schema(documents)
    assert parse_schema(schema_to_toml(schema), allow_paths=False) == schema


def test_unlabelled_text_is_refused():
    with pytest.raises(InputError, match="no events"):
        draft_schema([Document("Nothing.")])


def test_the_command_writes_a_new_file_and_keeps_an_old_one(cli, tmp_path):
    labels, output = tmp_path / "labels.jsonl", tmp_path / "sales.toml"
    labels.write_text("".join(json.dumps(each.to_record()) + "\n" for each in SALES))
    assert cli("schema", "draft", labels, "-o", output).returncode == 0
    assert load_schema(output) == draft_schema(SALES, "sales")
    output.write_text("edited")
    again = cli("schema", "draft", labels, "-o", output)
    assert (again.returncode, output.read_text()) == (1, "edited")
