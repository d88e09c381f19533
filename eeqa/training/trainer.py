"""From a recipe to a model folder."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch

from eeqa import registry
from eeqa.encoders.torch.backend import pick_device
from eeqa.errors import InputError, UnknownNameError
from eeqa.evaluation.scores import Counts
from eeqa.extractor import Extractor
from eeqa.models.folder import CARD, MANIFEST, Manifest, Model
from eeqa.protocols import Encoder
from eeqa.training.card import score_table, write_card
from eeqa.training.corpora import Data, load_data
from eeqa.training.examples import Coverage, Example, build_examples, choose_context, choose_max_span
from eeqa.training.learners import LEARNERS
from eeqa.training.loop import plan_steps, run_steps
from eeqa.training.recipe import Recipe
from eeqa.training.tuning import calibrate, evaluate
from eeqa.training.wording import Wording
from eeqa.training.workspace import Workspace

Say = Callable[[str], None]

EPOCHS, FEWEST_STEPS = 8, 60
WHOLE_DOCUMENT = 3  # sentences on average; shorter documents give an inferencer nothing to go on


def train(recipe: Recipe, output: Path, *, overwrite: bool = False, say: Say = print) -> Model:
    started = time.monotonic()
    if recipe.layout not in LEARNERS:
        raise UnknownNameError.among("layout", recipe.layout, LEARNERS)
    recipe.check_layout()
    workspace, device = Workspace(output, overwrite=overwrite), pick_device(recipe.device)
    wording = Wording(
        [registry.find("question_strategies", name)() for name in recipe.strategies], recipe.reword
    )
    is_folder = recipe.base == "builtin" or (Path(recipe.base) / MANIFEST).exists()
    base = Model.open(recipe.base) if is_folder else None
    data = load_data(recipe, base.manifest.schema if base else None)
    manifest, examples = _prepare(recipe, data, say)

    if base and base.manifest.layout == recipe.layout:  # it stands unless a dev set gives a better one
        familiar = data.schema.types.keys() <= base.manifest.schema.types.keys()
        manifest.calibration = (
            not familiar and base.manifest.unseen_calibration
        ) or base.manifest.calibration

    torch.manual_seed(recipe.seed)
    learner = LEARNERS[recipe.layout](recipe, base, wording, manifest)
    learner.module.to(device)
    batch_size = recipe.batch_size or (16 if len(examples) >= 500 else 8)
    epochs = recipe.epochs or max(EPOCHS, min(FEWEST_STEPS * batch_size / len(examples), 30))
    steps = plan_steps(examples, epochs, batch_size, recipe.seed)

    def extractor(encoder: Encoder) -> Extractor:
        return Extractor(
            manifest=manifest,
            schema=data.schema,
            strategy=wording.strategies[0],
            encoder=encoder,
            decoder=registry.find("span_decoders", "rust")(),
            inferencer=registry.find("inferencers", "none")(None),
        )

    def judge() -> float:
        results = [calibrate(extractor(learner.encoder()), dev)[1] for dev in (data.dev, data.unseen) if dev]
        return sum(results) / len(results)

    checkpoint = workspace.checkpoint(recipe, data)
    first = [weight.detach().clone() for weight in learner.module.parameters()] if recipe.keep_base else []
    run_steps(learner, steps, recipe, judge if data.dev or data.unseen else None, checkpoint, say)
    for weight, start in zip(learner.module.parameters(), first, strict=False):
        weight.data.lerp_(start, recipe.keep_base)
    learner.save(workspace.model)
    model = Model(workspace.model, manifest)

    # Thresholds are chosen with the encoder that users will run.
    exported = manifest.encoders[0] != "torch"
    trained = extractor(learner.encoder())
    final = extractor(registry.find("encoders", manifest.encoders[0])(model, "cpu")) if exported else trained
    scores = _tune(final, trained if exported else None, data, recipe, say)
    if recipe.fit_inferencers and data.dev and len(examples) >= WHOLE_DOCUMENT * len(data.train[0].documents):
        _fit_inferencers(final, data, say)

    hardware = (
        torch.cuda.get_device_name(device)
        if device.type == "cuda"
        else f"{torch.get_num_threads()} CPU cores"
    )
    how = f"Trained for {len(steps)} steps, in {(time.monotonic() - started) / 60:.1f} minutes on {hardware}."
    (model.path / CARD).write_text(write_card(recipe, data, manifest, scores, how), encoding="utf-8")
    model.save_manifest()
    workspace.publish()
    say(f"{how} The model is in {output}.")
    return replace(model, path=workspace.output)


def _prepare(recipe: Recipe, data: Data, say: Say) -> tuple[Manifest, list[Example]]:
    manifest = Manifest(
        data.schema,
        layout=recipe.layout,
        strategies=recipe.strategies,
        max_span=recipe.max_span or choose_max_span(data.train),
        context=choose_context(data.train) if recipe.context is None else recipe.context,
    )
    coverage = Coverage()
    examples = [
        x for c in data.train for x in build_examples(c, manifest.context, manifest.max_span, coverage)
    ]
    limits = f"Arguments: up to {manifest.max_span} words, within {manifest.context} words of their sentence."
    for line in (*data.notes, limits, *coverage.report()):
        say(line)
    events = [event for example in examples for event in example.events]
    if not events:
        raise InputError("None of the events can be learnt, for the reasons above. Check --schema.")
    if any(answer.phrase for event in events for answers in event.answers.values() for answer in answers):
        manifest.gives.append("phrase")
    if any(event.status for event in events):
        manifest.gives.append("status")
    return manifest, examples


def _tune(
    final: Extractor, unquantised: Extractor | None, data: Data, recipe: Recipe, say: Say
) -> dict[str, dict[str, Counts]]:
    scores = {}
    for name, dev, setting in (
        ("dev", data.dev, "calibration"),
        ("unseen types", data.unseen, "unseen_calibration"),
    ):
        if dev:
            found = calibrate(final, dev)[0]
            setattr(
                final.manifest, setting, found if recipe.dynamic_threshold else found.keeping_all_answers()
            )
            scores[name] = evaluate(final, dev)
            if unquantised:
                scores[f"{name}, before int8"] = evaluate(unquantised, dev)
    if scores:
        say("\n".join(score_table(scores)))
    return scores


def _fit_inferencers(extractor: Extractor, data: Data, say: Say) -> None:
    from eeqa.inference.fitting import fit_inferencers

    manifest = extractor.manifest
    dev = [document for corpus in data.dev for document in corpus.documents]
    # Where some sources keep documents out, those are the ones that hold whole documents.
    own = [corpus for corpus in data.train if corpus.schema is data.schema]
    whole = [corpus for corpus in own if corpus.source.keep_out] or own
    trained_on = [document for corpus in whole for document in corpus.documents]
    found = fit_inferencers(extractor, data.kept_out, dev, trained_on)
    manifest.inferencer_states, manifest.inferencer, scores = found
    for name, row in scores.items():
        say(f"Inferencer {name}: {', '.join(f'{measure} {100 * f1:.1f}' for measure, f1 in row.items())}")
    say(f"The default inferencer is {manifest.inferencer}.")
