import json
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

import eeqa
from eeqa import Argument, Document, Event, Span
from eeqa.encoders.torch.weights import load_pretrained
from eeqa.evaluation.scores import score
from eeqa.formats import write_documents
from eeqa.training.corpora import load_data
from eeqa.training.examples import Coverage, build_examples, choose_context
from eeqa.training.recipe import Recipe, Source, read_recipe
from eeqa.training.trainer import train

PEOPLE = ["Mira", "Tom Reed", "the nurse", "Dr Ito", "Sam"]
DRUGS = ["aspirin", "insulin", "cough syrup"]


def labelled(text, event_type, trigger, **roles):
    def find(part):
        return text.index(part), text.index(part) + len(part)

    arguments = [Argument(role.replace("_", "."), part, *find(part)) for role, part in roles.items()]
    return Document(text, events=[Event(event_type, Span(trigger, *find(trigger)), arguments)])


def twenty():
    doses = [
        labelled(
            f"Then {person} handed out two doses of {drug}.",
            "Dosing",
            "handed out",
            Giver=person,
            Treatment=f"two doses of {drug}",
            Treatment_Drug=drug,
        )
        for person in PEOPLE
        for drug in DRUGS
    ]
    return doses + [labelled(f"It rained while {person} slept.", "Rain", "rained") for person in PEOPLE]


def source(folder, documents, name="train.jsonl"):
    write_documents(documents, folder / name)
    return [Source(str(folder / name))]


def quick(folder, documents, **settings):
    return Recipe(train=source(folder, documents), epochs=1, export=False, device="cpu", **settings)


def test_twenty_examples_are_learnt_back_through_the_command_line(cli, tmp_path):
    gold = twenty()
    result = cli("train", source(tmp_path, gold)[0].path, "-o", tmp_path / "model")
    assert result.returncode == 0, result.stderr
    assert "Training on 20 triggers and 45 arguments" in result.stderr
    predicted = list(eeqa.load(tmp_path / "model").pipe(document.text for document in gold))
    counts = score(zip(gold, predicted, strict=True))
    assert counts["TC"].f1 == counts["AC+"].f1 == 1
    assert predicted[0].events[0].status is None  # its data had none
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["model"]
    for path in (tmp_path / "model").iterdir():
        assert str(tmp_path).encode() not in path.read_bytes()
        assert b"site-packages" not in path.read_bytes()


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    recipe = quick(tmp_path, twenty(), batch_size=4, save_minutes=0)
    train(recipe, tmp_path / "unbroken", say=lambda line: None)

    def interrupt(line):
        if line.startswith("Step 3/"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(recipe, tmp_path / "resumed", say=interrupt)
    assert not (tmp_path / "resumed").exists()
    said = []
    train(recipe, tmp_path / "resumed", say=said.append)
    assert "Resuming after step 2 of 5." in said
    unbroken, resumed = (
        load_file(tmp_path / name / "weights.safetensors") for name in ("unbroken", "resumed")
    )
    assert all(torch.equal(unbroken[name], resumed[name]) for name in unbroken)


def test_an_existing_folder_is_never_damaged(tmp_path):
    recipe, folder = quick(tmp_path, twenty()[:2]), tmp_path / "model"
    with pytest.raises(eeqa.EeqaError, match="not a model folder"):
        train(recipe, tmp_path, overwrite=True)
    train(recipe, folder)
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(eeqa.EeqaError, match="--overwrite"):
        train(recipe, folder)
    train(quick(tmp_path, twenty()[-2:]), folder, overwrite=True)
    assert list(eeqa.load(folder).schema.types) == ["Rain"]
    assert (folder / "notes.txt").read_text() == "mine"


def test_150_types_with_a_dev_label_that_train_lacks(tmp_path):
    documents = [labelled(f"Unit {n} tripped.", f"Fault{n}", "tripped") for n in range(150)]
    dev = source(tmp_path, [labelled("It snowed.", "Snow", "snowed")], "dev.jsonl")
    said = []
    model = train(
        replace(quick(tmp_path, documents, dev=dev), epochs=0.1), tmp_path / "model", say=said.append
    )
    assert len(model.manifest.schema.types) == 150
    assert "In dev but never in train: Snow." in said


def test_gold_that_cannot_be_represented_is_named(tmp_path):
    (tmp_path / "schema.toml").write_text('[events.Dosing]\ndescription = "A dose."\nroles.Drug = "What?"')
    documents = [
        labelled("She took paracetamol.", "Dosing", "took", Drug="cetamol", Taker="She"),
        labelled("It rained.", "Rain", "rained"),
    ]
    (corpus,) = load_data(quick(tmp_path, documents, schema=str(tmp_path / "schema.toml")), None).train
    coverage = Coverage()
    first, _ = build_examples(corpus, 0, 10, coverage)
    assert first.events[0].answers["Drug"][0].words == (2, 2)
    report = "\n".join(coverage.report())
    for expected in ("edges: 'cetamol'", "lacks their role: Dosing/Taker", "lacks their type: Rain"):
        assert expected in report


def test_context_and_a_dev_set_come_from_the_data(tmp_path):
    apart = labelled("Mira came in. Later it was handed out.", "Dosing", "handed out", Giver="Mira")
    data = load_data(quick(tmp_path, [apart] * 500), None)
    assert choose_context(data.train) == 8
    assert (len(data.train[0].documents), len(data.dev[0].documents)) == (450, 50)


@pytest.mark.parametrize("family", ["Bert", "Roberta", "DistilBert"])
def test_pretrained_layers_compute_what_transformers_does(tmp_path, family):
    import transformers

    from eeqa.models.folder import BUILT_IN

    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "max_position_embeddings": 514,
    }
    torch.manual_seed(0)
    theirs = getattr(transformers, f"{family}Model")(getattr(transformers, f"{family}Config")(**sizes)).eval()
    theirs.save_pretrained(tmp_path)
    transformers.PreTrainedTokenizerFast(tokenizer_file=str(BUILT_IN / "tokenizer.json")).save_pretrained(
        tmp_path
    )
    ours, _ = load_pretrained(str(tmp_path))
    ids = torch.randint(1000, 2000, (2, 9))
    torch.testing.assert_close(ours.eval().read(ids)[1], theirs(ids).last_hidden_state, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("text", "message"),
    [("epoch = 3", "epochs"), ('epochs = "3"', "wrong type"), ("batch_size = 0", "too small")],
)
def test_a_faulty_recipe_is_explained(tmp_path, text, message):
    (tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(eeqa.EeqaError, match=message):
        read_recipe(tmp_path / "recipe.toml")


def test_a_newer_model_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(eeqa.EeqaError, match="newer eeqa"):
        eeqa.load(tmp_path)
