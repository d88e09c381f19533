"""Have a teacher label text for the built-in model: python recipes/teach.py TEACHER DIR [DEVICE]

DIR is what prepare.py wrote. Scores are kept, low ones too, since the student learns them as probabilities.
"""

import multiprocessing
import random
import sys
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

from markup import Record
from prepare import KEPT_OUT, read, write

import eeqa
from eeqa.draft import Candidate, Draft
from eeqa.encoders.torch.backend import half_precision, pick_device
from eeqa.models.calibration import Calibration

LOWEST, WORTH_ASKING = 0.06, 0.4
PROCESSES = 4  # per schema; decoding, not the GPU, sets the pace


class AskOneTypePerTrigger:
    """Many of the written types are near synonyms, so one of a trigger's likely types is drawn."""

    def revise_triggers(self, draft: Draft) -> None:
        for _, group in groupby(draft.candidates, lambda candidate: candidate.event.trigger):
            rivals = list(group)
            likely = [candidate for candidate in rivals if candidate.event.score >= WORTH_ASKING]
            drawn = likely and random.Random(repr(rivals[0].event.trigger)).choice(likely)
            for candidate in rivals:
                candidate.kept = candidate is drawn

    def revise_arguments(self, draft: Draft) -> None:
        pass


def soft_event(candidate: Candidate) -> Record:
    arguments = [answer.argument for answer in candidate.answers if answer.argument.score >= LOWEST]
    event = replace(candidate.event, arguments=[replace(argument, entity=None) for argument in arguments])
    return event.to_record() | ({} if candidate.kept else {"labelled_roles": []})


def label(teacher: str, device: str, schema: Path | None, records: list[Record]) -> list[Record]:
    extractor = eeqa.load(teacher, schema=schema, device=device)
    # The written types are not in the teacher's own schema, but it has trained on them.
    manifest = replace(extractor.manifest, unseen_calibration=Calibration())
    extractor = replace(extractor, manifest=manifest, inferencer=AskOneTypePerTrigger())
    with half_precision(pick_device(device)):
        return [
            {
                "text": draft.document.text,
                "sentences": draft.sentences,
                "events": [soft_event(each) for each in draft.candidates if each.event.score >= LOWEST],
            }
            for draft in extractor.drafts(records)
        ]


def main(teacher: str, folder: str, device: str = "cuda") -> None:
    def texts(*names: str) -> list[Record]:
        records = chain.from_iterable(read(Path(folder, f"{name}.jsonl")) for name in names)
        return [{"text": record["text"], "sentences": record.get("sentences")} for record in records]

    news = texts("news")
    del news[KEPT_OUT - 1 :: KEPT_OUT]
    common = texts("unlabelled", "wikievents", "schemas", "geneva")
    jobs = {
        "taught-news": (None, common),
        "taught-schemas": (Path(folder, "schemas.toml"), common + news + texts("written-news")),
    }
    with multiprocessing.get_context("spawn").Pool(1 if device == "cpu" else 2 * PROCESSES) as pool:
        pending = {
            name: pool.starmap_async(
                label, [(teacher, device, schema, records[n::PROCESSES]) for n in range(PROCESSES)]
            )
            for name, (schema, records) in jobs.items()
        }
        for name, result in pending.items():
            write(Path(folder, f"{name}.jsonl"), chain.from_iterable(result.get()))


if __name__ == "__main__":
    main(*sys.argv[1:])
