"""The experiments behind paper.py. Each function is one job, and keeps what later jobs need in its folder."""

import random
import re
import sys
import time
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from paper_slice import SEEN, UNSEEN, Setup
from transformers import AutoModelForQuestionAnswering

from eeqa import registry
from eeqa.document import Argument, Document
from eeqa.encoders.torch.backend import half_precision, pick_device
from eeqa.encoders.torch.pretrained import load_transformer
from eeqa.encoders.torch.single import TAGGER, Reader, SingleEncoder
from eeqa.evaluation.mistakes import analyse
from eeqa.evaluation.scores import score
from eeqa.extractor import Extractor
from eeqa.formats import read_labelled, write_documents
from eeqa.models.folder import Manifest, Model
from eeqa.questions.single import RowBuilder
from eeqa.training.corpora import Corpus
from eeqa.training.examples import Coverage, build_examples
from eeqa.training.loop import plan_steps, run_steps
from eeqa.training.recipe import Recipe
from eeqa.training.single import SingleLearner
from eeqa.training.tuning import calibrate
from eeqa.training.wording import Wording

Result = dict[str, Any]

READER = "arguments"
TRIGGER_BATCH, ARGUMENT_BATCH = 128, 40  # sentences; one with events has about five questions
LEARNING_RATE, MAX_SPAN = 3e-4, 12


def train_triggers(setup: Setup, folder: Path, question: str) -> Result:
    dev, test = setup.corpus("dev", ()), setup.corpus("test", ())
    extractor, seconds = _train(setup, folder, TAGGER, setup.corpus("train", ()), trigger_question=question)
    _calibrate(setup, extractor, dev)
    found = _extract(setup, extractor, test.documents)
    write_documents(found, folder / "test.jsonl")
    on_dev = _scores(dev, _extract(setup, extractor, dev.documents))
    return {"seconds": seconds, "dev": on_dev, "test": _scores(test, found)}


def train_arguments(setup: Setup, folder: Path, strategy: str, in_trigger: bool) -> Result:
    settings = {"strategies": [strategy], "in_trigger": in_trigger}
    extractor, seconds = _train(setup, folder, READER, setup.corpus("train"), **settings)
    dev, test = setup.corpus("dev"), setup.corpus("test")
    _calibrate(setup, extractor, dev)
    Model(folder, extractor.manifest).save_manifest()
    return {
        "seconds": seconds,
        "dev": _scores(dev, _extract(setup, extractor, dev.documents)),
        "test": _scores(test, _extract(setup, extractor, test.documents)),
    }


def train_unseen(setup: Setup, folder: Path, strategy: str) -> Result:
    """Neither training nor the threshold sees a question or a label of the roles that are scored."""
    extractor, seconds = _train(setup, folder, READER, setup.corpus("train", SEEN), strategies=[strategy])
    _calibrate(setup, extractor, setup.corpus("dev", SEEN))
    test = setup.corpus("test", UNSEEN)
    found = _extract(setup, replace(extractor, schema=test.schema), test.documents)
    return {"seconds": seconds, "test": _scores(test, found)}


def end_to_end(setup: Setup, triggers: Path, members: list[Path]) -> Result:
    """One reader, or an ensemble of several, on the triggers that a tagger found."""
    models, readers = [Model.open(folder) for folder in members], []
    for model in models:
        network = load_transformer(AutoModelForQuestionAnswering, model.path / READER, whole=True)
        builder, manifest = RowBuilder(model.vocabulary().tokenizer), model.manifest
        network.to(pick_device(setup.device))
        readers.append(Reader(network, builder, manifest.network["in_trigger"], _strategy(manifest)))
    extractor = _extractor(models[0].manifest, SingleEncoder(None, readers), gold_triggers=True)
    if len(members) > 1:
        _calibrate(setup, extractor, setup.corpus("dev"))
    test, given = setup.corpus("test"), read_labelled(triggers / "test.jsonl")
    found = _extract(setup, extractor, given)
    extractor.manifest.calibration = extractor.manifest.calibration.keeping_all_answers()
    cases = analyse(zip(test.documents, found, strict=True))
    return {
        "test": _scores(test, found),
        "without threshold": _scores(test, _extract(setup, extractor, given)),
        "errors": {
            level: {kind: len(each) for kind, each in kinds.items()} for level, kinds in cases.items()
        },
    }


def random_baseline(setup: Setup, mentions: str) -> Result:
    """Fill each unseen role with a mention from the trigger's sentence, over 20 draws.

    The corpus has no entity labels. "names" are runs of capitalised words, and "labelled" are the spans that
    fill any role of any event.
    """
    test, rng, pairs = setup.corpus("test", UNSEEN), random.Random(setup.seed), []
    for gold, whole in list(zip(test.documents, setup.corpus("test").documents, strict=True)) * 20:
        labelled = sorted({(a.start, a.end) for event in whole.events for a in event.arguments})
        names = [match.span() for match in re.finditer(r"\b[A-Z][\w-]*(?: [A-Z][\w-]*)*", gold.text)]
        events = []
        for event in gold.events:
            start, end = next((s for s in gold.sentences or [] if event.trigger.start < s[1]), (0, 0))
            # A sentence's first word has a capital whatever it is.
            spans = labelled if mentions == "labelled" else [span for span in names if span[0] != start]
            near = [span for span in spans if start <= span[0] < end]
            picks = [(role.name, rng.choice(near)) for role in test.schema.types[event.type].roles if near]
            guesses = [Argument(role, gold.text[slice(*span)], *span) for role, span in picks]
            events.append(replace(event, arguments=guesses))
        pairs.append((gold, replace(gold, events=events)))
    return {"test": {measure: asdict(counts) for measure, counts in score(pairs).items()}}


def _train(setup: Setup, folder: Path, part: str, corpus: Corpus, **settings: Any) -> tuple[Extractor, float]:
    started = time.monotonic()
    recipe = Recipe(
        base=setup.base, layout="single", seed=setup.seed, learning_rate=LEARNING_RATE, **settings
    )
    manifest = Manifest(corpus.schema, "single", strategies=recipe.strategies, max_span=MAX_SPAN)
    examples = build_examples(corpus, 0, MAX_SPAN, Coverage())
    if part == READER:
        examples = [x for x in examples if any(event.answers for event in x.events)]
    size = TRIGGER_BATCH if part == TAGGER else ARGUMENT_BATCH
    steps = plan_steps(examples, setup.steps * size / len(examples) + 1, size, setup.seed)[: setup.steps]
    torch.manual_seed(setup.seed)
    learner = SingleLearner(recipe, None, Wording([_strategy(manifest)], False), manifest, only=[part])
    learner.module.to(pick_device(setup.device))
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "checkpoint.pt"
    run_steps(
        learner, steps, recipe, None, checkpoint, lambda line: print(folder.name, line, file=sys.stderr)
    )
    seconds = round(time.monotonic() - started, 1)
    learner.save(folder)
    checkpoint.unlink(missing_ok=True)
    return _extractor(manifest, learner.encoder(), gold_triggers=part == READER), seconds


def _strategy(manifest: Manifest) -> Any:
    return registry.find("question_strategies", manifest.strategies[0])()


def _extractor(manifest: Manifest, encoder: SingleEncoder, *, gold_triggers: bool) -> Extractor:
    return Extractor(
        manifest=manifest,
        schema=manifest.schema,
        strategy=_strategy(manifest),
        encoder=encoder,
        decoder=registry.find("span_decoders", "rust")(),
        inferencer=registry.find("inferencers", "none")(None),
        gold_triggers=gold_triggers,
    )


def _calibrate(setup: Setup, extractor: Extractor, dev: Corpus) -> None:
    with half_precision(pick_device(setup.device)):
        extractor.manifest.calibration = calibrate(replace(extractor, gold_triggers=False), [dev])[0]


def _extract(setup: Setup, extractor: Extractor, documents: list[Document]) -> list[Document]:
    with half_precision(pick_device(setup.device)):
        return list(extractor.pipe(documents))


def _scores(gold: Corpus, found: Iterable[Document]) -> Result:
    return {
        measure: asdict(counts) for measure, counts in score(zip(gold.documents, found, strict=True)).items()
    }
