"""Build the built-in model's training files: python recipes/prepare.py DATA OUT

DATA holds the public corpora. No text of a news article that is kept for fitting, choosing or testing
is trained on.
"""

import gzip
import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import tomli_w
from markup import Record, news_types, parse_file

from eeqa.document import Span

WRITTEN = Path(__file__).parent / "written"
KEPT_OUT = 6  # every sixth article of news/train is left for fitting inferencers
UNSEEN = 14  # every 14th written schema is a dev set of unseen types
PREPOSITION = re.compile(r"(?i)(?:in|on|at|by|to|from|with|for|of|into|during|near|against|about) (?=\w)")
PENN_TOKENS = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "`": "'"}


def read(path: Path) -> list[Record]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write(path: Path, records: Iterable[Record]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), encoding="utf-8")


def whole(example: Record) -> Record:
    return example | {"sentences": [[0, len(example["text"])]]}


def without_preposition(argument: Record) -> Record:
    """Our phrases begin after the preposition, and FrameNet's and QA-SRL's often before it."""
    skipped = found.end() if (found := PREPOSITION.match(argument["text"])) else 0
    return argument | {"text": argument["text"][skipped:], "start": argument["start"] + skipped}


def written_news() -> Iterator[Record]:
    types = news_types()
    for path in sorted(WRITTEN.glob("news/*.txt")):
        for example in parse_file(path, types)[0]["examples"]:
            events = [event | {"type": types[event["type"]]["name"]} for event in example["events"]]
            yield whole(example | {"events": events})


def written_schemas(out: Path) -> None:
    """One schema of all the training types, and one of the unseen types with three triggers each."""
    tables: dict[str, Record] = {"schemas": {}, "unseen": {}}
    examples: dict[str, list[Record]] = {"schemas": [], "unseen": []}
    wordings = {}
    found = [(path, schema) for path in sorted(WRITTEN.glob("schemas/*.txt")) for schema in parse_file(path)]
    for number, (path, schema) in enumerate(found, 1):
        part = "schemas" if number % UNSEEN else "unseen"
        names = {name: f"{path.stem}/{schema['name']}::{name}" for name in schema["types"]}
        for name, kind in schema["types"].items():
            roles = kind["roles"]
            tables[part][names[name]] = {
                "description": kind["descriptions"][0],
                "triggers": kind["triggers"][: 3 if part == "unseen" else None],
                "roles": {r: {"question": v["questions"][0], "kind": v["kind"]} for r, v in roles.items()},
            }
            wordings[names[name]] = {
                "descriptions": kind["descriptions"][1:],
                "roles": {r: v["questions"][1:] for r, v in roles.items() if v["questions"][1:]},
            }
        for example in schema["examples"]:
            events = [event | {"type": names[event["type"]]} for event in example["events"]]
            examples[part].append(whole(example | {"events": events, "labelled_types": list(names.values())}))
    for part, table in tables.items():
        (out / f"{part}.toml").write_text(tomli_w.dumps({"name": part, "events": table}), encoding="utf-8")
        write(out / f"{part}.jsonl", examples[part])
    (out / "wordings.toml").write_text(tomli_w.dumps({"events": wordings}), encoding="utf-8")


def geneva(data: Path) -> Iterator[Record]:
    splits = [read(data / "geneva" / f"{split}.jsonl") for split in ("train", "dev", "test")]
    licensed = {r["text"] for split in splits for r in split if r["id"].startswith(("115_", "175_"))}
    for record in splits[0]:
        if record["text"] not in licensed:
            for event in record["events"]:
                event["arguments"] = [without_preposition(argument) for argument in event["arguments"]]
            yield record


def natural_questions(data: Path, barred_pages: set[str]) -> Iterator[Record]:
    """QA-SRL and QANom, with each question as a role."""
    records: dict[str, Record] = {}
    for path in sorted(data.glob("questions/*.jsonl.gz")):
        for sentence in read(path):
            _, site, page, *_ = sentence["sentenceId"].split(":")
            if site == "wikinews" and page in barred_pages:
                continue
            text, places = "", []
            for token in (PENN_TOKENS.get(token, token) for token in sentence["sentenceTokens"]):
                text += token if not text or re.match(r"n't$|'\w|[,.;:?!%)]", token) else f" {token}"
                places.append((len(text) - len(token), len(text)))
            record = records.setdefault(text, whole({"text": text, "events": []}))
            for entry in sentence["verbEntries"].values():
                if event := question_event(entry, text, places):
                    record["events"].append(event)
    yield from records.values()


def question_event(entry: Record, text: str, places: list[tuple[int, int]]) -> Record | None:
    answers = {}
    for question, label in entry["questionLabels"].items():
        votes = [
            tuple(map(tuple, j["spans"])) for j in label["answerJudgments"] if j["isValid"] and j["spans"]
        ]
        if len(votes) > len(label["answerJudgments"]) / 2:
            spans = max(votes, key=votes.count)
            answers[question] = [Span.of(text, places[a][0], places[b - 1][1]) for a, b in spans]
    if not answers:
        return None
    # Annotators asked all that a sentence answers, so these have no answer where nobody asked them.
    stem = entry["verbInflectedForms"]["stem"]
    unasked = [
        f"{wh} did something {stem}?" for wh in ("When", "Where", "Why") if wh not in " ".join(answers)
    ]
    return {
        "type": "predicate",
        "trigger": Span.of(text, *places[entry["verbIndex"]]).to_record(),
        "labelled_roles": [*answers, *unasked[len(text) % 3 :][:1]],
        "arguments": [
            without_preposition({"role": question, **span.to_record()})
            for question, spans in answers.items()
            for span in spans
        ],
    }


def main(data: Path, out: Path) -> None:
    train, dev, test = (read(data / "news" / f"{split}.jsonl") for split in ("train", "dev", "test"))
    barred = train[KEPT_OUT - 1 :: KEPT_OUT] + dev + test
    write(out / "news.jsonl", train)
    write(out / "news-dev.jsonl", ({k: v for k, v in record.items() if k != "sentences"} for record in dev))
    write(out / "written-news.jsonl", [*read(data / "news" / "written.jsonl"), *written_news()])
    written_schemas(out)
    write(out / "geneva.jsonl", geneva(data))
    write(out / "wikievents.jsonl", read(data / "wikievents" / "train.jsonl"))
    pages = {record["id"].removeprefix("wikinews-page-") for record in barred}
    questions = natural_questions(data, pages)
    write(out / "questions.jsonl", (record for record in questions if record["events"]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
