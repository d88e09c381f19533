"""The single layout and untrained QA models, on a tiny BERT that the tests build."""

import json
import logging
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer
from transformers import AutoTokenizer, BertConfig, BertForQuestionAnswering, BertModel, BertTokenizer

import eeqa
from eeqa.document import Argument, Document, Event, Span
from eeqa.encoders.torch.weights import load_network
from eeqa.errors import EeqaError, InputError, ModelError
from eeqa.evaluation.scores import score
from eeqa.formats import write_documents
from eeqa.models.checkpoints import find_checkpoint, is_hub_name
from eeqa.models.folder import Model
from eeqa.questions.single import RowBuilder, with_trigger
from eeqa.text.windows import split_windows
from eeqa.training.corpora import load_data
from eeqa.training.recipe import Recipe, Source, read_recipe
from eeqa.training.single_bases import start_networks
from eeqa.training.trainer import train

RECIPES = Path(__file__).parents[1] / "recipes"
SCHEMA = """
[events.Hire.roles]
Employer = { question = "Who gave a job?", kind = "person" }
Employee = { question = "Who got a job?", kind = "person" }
[events.Fire.roles]
Employee = { question = "Who lost a job?", kind = "person" }
Place = { question = "Where?", kind = "place" }
[events.Rain]
description = "It rains."
"""
MARKED = [
    "{Employer Acme} {Hire hired} {Employee Ann}.",
    "{Employer Bolt} {Hire hired} {Employee Bob} and {Employee Ann}.",
    "Acme {Fire laid off} {Employee Bob} in {Place Rome}.",
    "Bolt {Fire fired} {Employee Ann Lee}.",
    "It {Rain rained} in Rome.",
    "Ann and Bob like Rome.",
]
MARK = re.compile(r"\{(\w+) (.*?)\}")
TEXT = "Police arrested Ann in Rome on Monday."


def labelled(marked):
    text, spans = MARK.sub(r"\2", marked), []
    for match in MARK.finditer(marked):
        start = len(MARK.sub(r"\2", marked[: match.start()]))
        spans.append((match[1], match[2], start, start + len(match[2])))
    arguments = [Argument(*span) for span in spans if span[0] not in ("Hire", "Fire", "Rain")]
    triggers = [span for span in spans if span[0] in ("Hire", "Fire", "Rain")]
    return Document(text, events=[Event(name, Span(*span), arguments) for name, *span in triggers])


GOLD = [labelled(marked) for marked in MARKED]


def save_bert(folder, kind):
    text = " ".join([SCHEMA, TEXT, "is the what employer employee", *(d.text for d in GOLD)]).lower()
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", *sorted(set(re.findall(r"\w+|\S", text)))]
    BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    kind(BertConfig(vocab_size=len(words), initializer_range=0.1, **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Threads only slow a network this small."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def qa_model(tmp_path_factory):
    return save_bert(tmp_path_factory.mktemp("qa"), BertForQuestionAnswering)


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "jobs.toml").write_text(SCHEMA)
    write_documents(GOLD, folder / "train.jsonl")
    return Recipe(
        train=[Source(str(folder / "train.jsonl"))],
        schema=str(folder / "jobs.toml"),
        base=str(save_bert(folder / "bert", BertModel)),
        layout="single",
        device="cpu",
        epochs=120,
        learning_rate=3e-3,
        dropout=0,
    )


def trained(recipe, folder, **settings):
    return train(replace(recipe, **settings), folder / "model", say=lambda line: None).path


@pytest.fixture(scope="module")
def model(recipe, tmp_path_factory):
    return trained(recipe, tmp_path_factory.mktemp("single"))


def f1(extractor, measure):
    return score(zip(GOLD, extractor.pipe(Document(d.text) for d in GOLD), strict=True))[measure].f1


def window(text):
    return next(split_windows(Document(text, sentences=[(0, len(text))])))


@pytest.mark.parametrize(
    ("question", "expected"),
    [("Who is the agent?", "Who is the agent in laid off?"), ("agent", "agent in laid off")],
)
def test_the_trigger_ends_the_question(question, expected):
    assert with_trigger(question, "laid\noff") == expected


def test_a_row_is_the_tokenizers_own_pair(qa_model):
    tokenizer = Tokenizer.from_file(str(qa_model / "tokenizer.json"))
    expected = tokenizer.encode("Who got a job?", "Acme hired Anns.")
    (row,) = RowBuilder(tokenizer).rows(["Who got a job?"], window("Acme hired Anns."))
    assert (row.ids.tolist(), row.segments.tolist()) == (expected.ids, expected.type_ids)
    assert (row.first.tolist(), row.last.tolist()) == ([7, 8, 9, 11], [7, 8, 10, 11])


def test_control_tokens_stay_text_and_rows_fit_the_model(qa_model):
    builder = RowBuilder(Tokenizer.from_file(str(qa_model / "tokenizer.json")))
    (row,) = builder.rows(["Who [SEP] " * 400], window("[SEP] " + "Annsssssssssssssss " * 100))
    assert len(row.ids) <= 512
    assert row.ids.tolist().count(builder.tokenizer.token_to_id("[SEP]")) == 2
    assert (row.first <= row.last).all()


def test_examples_are_learnt_back(model):
    """They hold a two-word trigger, two answers, no answer, and a type without roles."""
    extractor = eeqa.load(model)
    assert (f1(extractor, "TC"), f1(extractor, "AC+")) == (1, 1)
    assert extractor("").events == []
    assert {path.suffix for path in model.rglob("*.*")} == {".json", ".safetensors", ".md"}


def test_both_decoders_agree(model):
    assert list(eeqa.load(model, decoder="python").pipe(GOLD)) == list(eeqa.load(model).pipe(GOLD))


def test_an_ensemble_averages_members_that_ask_in_their_own_ways(recipe, tmp_path):
    model = trained(recipe, tmp_path, strategies=["guideline", "wh"], ensemble=True, in_trigger=False)
    extractor = eeqa.load(model)
    assert f1(extractor, "AC+") == 1
    kind = extractor.schema.types["Hire"]
    query = eeqa.protocols.Query(window(GOLD[0].text), 1, 1, ("", ""), "phrase", None, kind)
    readers = extractor.encoder.readers
    asked = [reader.builder.tokenizer.decode(reader.rows(query)[0].ids.tolist()) for reader in readers]
    assert [text.partition("?")[0].strip() for text in asked] == ["who gave a job", "who is the employer"]
    alone = [replace(extractor.encoder, readers=[each]).score_arguments([query])[0].start for each in readers]
    assert np.allclose(extractor.encoder.score_arguments([query])[0].start, np.mean(alone, 0))
    with pytest.raises(ModelError, match="ensemble"):
        eeqa.load(model, strategy="role")


@pytest.mark.parametrize("dynamic", [True, False])
def test_the_threshold_is_chosen_on_dev_unless_turned_off(recipe, model, tmp_path, dynamic):
    write_documents(GOLD * 10, tmp_path / "dev.jsonl")
    dev = [Source(str(tmp_path / "dev.jsonl"))]
    settings = {"epochs": 1, "learning_rate": 1e-6, "dynamic_threshold": dynamic}
    extractor = eeqa.load(trained(recipe, tmp_path, base=str(model), dev=dev, **settings))
    assert (extractor.manifest.calibration.argument.threshold > 0) == dynamic
    assert f1(extractor, "TC") == 1  # all that the base knew
    assert (f1(extractor, "AC+") == 1) == dynamic  # unlikely spans can still beat an unlikely [CLS]


def test_the_trigger_question_is_kept_with_the_model(recipe, tmp_path):
    tagger = eeqa.load(trained(recipe, tmp_path, trigger_question="", epochs=1)).encoder.tagger
    assert tagger.rows([window("Ann")])[0].first.tolist() == [2]


def test_the_built_in_model_is_a_base_with_its_layers_unchanged():
    base = Model.open("builtin")
    networks, _ = start_networks(["arguments"], "builtin", base, 0)
    packed, ids = (
        load_network(base).eval(),
        torch.from_numpy(base.vocabulary().encode(TEXT.split()).ids)[None],
    )
    packed.shape = replace(packed.shape, trigger_layers=packed.shape.layers)
    with torch.inference_mode():
        states = networks["arguments"].eval().base_model(ids).last_hidden_state
        assert torch.allclose(states, packed.read(ids)[1], atol=1e-3)


@pytest.mark.parametrize(
    ("settings", "name"),
    [({"shared_layers": 2}, "shared_layers"), ({"layout": "packed", "ensemble": True}, "ensemble")],
)
def test_another_layouts_setting_is_refused(recipe, tmp_path, settings, name):
    with pytest.raises(InputError, match=name):
        trained(recipe, tmp_path, **settings)


def test_a_single_model_says_what_it_cannot_do(model):
    with pytest.raises(ModelError, match="only the types that it was trained on"):
        eeqa.load(model, schema="ace2005")
    with pytest.raises(ModelError, match="--encoder torch"):
        eeqa.load(model, encoder="onnx")
    given = Document(TEXT, events=[Event("Justice.Arrest-Jail", Span.of(TEXT, 7, 15))])
    assert len(eeqa.load(model, schema="ace2005", gold_triggers=True)(given).events) == 1


def test_the_papers_recipe_has_22_roles_and_takes_the_authors_questions(tmp_path):
    arguments = [Argument("Person", "Ann", 16, 19), Argument("Time", "Monday", 31, 37)]
    event = Event("Justice.Arrest-Jail", Span.of(TEXT, 7, 15), arguments)
    write_documents([Document(TEXT, events=[event])], tmp_path / "a.jsonl")
    (tmp_path / "q.csv").write_text("Conflict.Attack_Victim,Who is the victim?\n")
    sources = [Source(str(tmp_path / "a.jsonl"))]
    recipe = read_recipe(RECIPES / "ace2005-paper.toml")
    recipe.check_layout()
    data = load_data(replace(recipe, train=sources, dev=sources, questions=str(tmp_path / "q.csv")), None)
    assert len(data.schema.types) == 33
    assert len({role.name for kind in data.schema.types.values() for role in kind.roles}) == 22
    assert data.schema.types["Conflict.Attack"].roles[-1].question == "Who is the victim?"
    assert [argument.role for argument in data.dev[0].documents[0].events[0].arguments] == ["Person"]
    with pytest.raises(EeqaError, match="Persn"):
        load_data(replace(recipe, train=sources, dev=sources, roles=["Persn"]), None)


def test_a_qa_folder_answers_once_a_role_for_the_built_in_models_triggers(qa_model, caplog):
    with caplog.at_level(logging.WARNING):
        events = eeqa.load(qa_model)(TEXT).events
    assert "whole phrases" in caplog.text
    expected = eeqa.load(inferencer="none")(TEXT).events
    assert [(e.type, e.trigger, e.status) for e in events] == [
        (e.type, e.trigger, e.status) for e in expected
    ]
    roles = [(event.type, argument.role) for event in events for argument in event.arguments]
    assert 0 < len(roles) == len(set(roles))


@pytest.mark.parametrize("options", [{"encoder": "onnx"}, {"inferencer": "cross-event"}, {"device": "tpu"}])
def test_a_qa_model_refuses_what_it_cannot_honour(qa_model, options):
    with pytest.raises(ModelError):
        eeqa.load(qa_model, **options)


def edit_config(folder, **fields):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def need_code(folder):
    (folder / "mine.py").write_text("raise SystemExit('ran')")
    classes = {"AutoConfig": "mine.Config", "AutoModelForQuestionAnswering": "mine.Model"}
    edit_config(folder, model_type="mine", auto_map=classes)


def lose_head(folder):
    edit_config(save_bert(folder, BertModel), architectures=["BertForQuestionAnswering"])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "Pickled"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "Cannot load"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer"),
        (lambda folder: (folder / "config.json").write_text("{"), "damaged"),
        (lambda folder: save_bert(folder, BertModel), "not an extractive QA model"),
        (need_code, "code of its own"),
        (lose_head, "lack qa_outputs"),
    ],
)
def test_an_unusable_qa_folder_is_explained(qa_model, tmp_path, damage, message):
    damage(folder := Path(shutil.copytree(qa_model, tmp_path / "qa")))
    with pytest.raises(ModelError, match=message):
        eeqa.load(folder)


@pytest.mark.parametrize(
    "name", ["mine", "./a/b", "models/mien", "modles/mine", "a/b/c", "/a/b", Path("a/b")]
)
def test_a_mistyped_path_is_not_taken_to_the_hub(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models" / "mine").mkdir(parents=True)
    assert not is_hub_name(name)
    with pytest.raises(ModelError, match="There is no model folder"):
        eeqa.load(name)


def test_a_hub_model_answers_untrained():
    name = "deepset/tinyroberta-squad2"
    try:
        folder = find_checkpoint(name)
    except ModelError:
        pytest.skip("needs the hub")
    extractor = eeqa.load(name, gold_triggers=True)
    given = Document(TEXT, events=[Event("Justice.Arrest-Jail", Span.of(TEXT, 7, 15))])
    found = {argument.role: argument.text for argument in extractor(given).events[0].arguments}
    assert found.items() >= {"Person": "Ann", "Place": "Rome", "Time": "Monday"}.items()
    (row,) = extractor.encoder.reader.builder.rows(["Who?"], window(TEXT))
    assert row.ids.tolist() == AutoTokenizer.from_pretrained(folder)("Who?", TEXT)["input_ids"]
