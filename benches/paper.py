"""Redo Tables 2 to 7 of Du and Cardie (2020) on a slice of the news corpus. docs/paper.md has the method.

The same command goes on after an interruption, and repeats no finished run.
"""

import hashlib
import json
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from paper_slice import Setup
from paper_tables import ARGUMENT_RUNS, BASELINES, ENSEMBLE, TEMPLATES, TRIGGER_RUNS, best_tagger, report
from parallel import training_pool

from eeqa.models.checkpoints import find_checkpoint

Job = tuple[Any, ...]  # the name of a function in paper_runs, and its arguments after the set-up


def ready_jobs(done: dict[str, Any], work: Path) -> dict[str, Job]:
    """Every job whose inputs exist, by name."""

    def folder(name: str) -> Path:
        return work / name.replace(" ", "-")

    jobs: dict[str, Job] = {
        name: ("train_triggers", folder(name), question) for name, question in TRIGGER_RUNS.items()
    }
    jobs |= {name: ("train_arguments", folder(name), *variant) for name, variant in ARGUMENT_RUNS.items()}
    jobs |= {f"unseen {each}": ("train_unseen", folder(f"unseen {each}"), each) for each in TEMPLATES}
    jobs |= {name: ("random_baseline", name.split()[1]) for name in BASELINES}
    if tagger := best_tagger(done):
        for name, members in ({name: [name] for name in ARGUMENT_RUNS} | {"ensemble": ENSEMBLE}).items():
            if all(member in done for member in members):
                jobs[f"{name} end to end"] = ("end_to_end", folder(tagger), list(map(folder, members)))
    return jobs


def run(setup: Setup, function: str, *arguments: Any) -> Any:
    import paper_runs  # only workers wait for torch

    return getattr(paper_runs, function)(setup, *arguments)


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path), help="The news corpus.")
@click.option("--base", default="sentence-transformers/all-MiniLM-L6-v2", help="A hub name or a folder.")
@click.option("--out", required=True, type=click.Path(path_type=Path), help="For paper.json and paper.md.")
@click.option("--work", default="build/paper", type=click.Path(path_type=Path), help="For the weights.")
@click.option("--jobs", default=1, type=click.IntRange(1), help="Trainings at once. There are 15.")
@click.option("--device", default="auto")
@click.option("--articles", default=400, type=click.IntRange(1), help="The first so many of each split.")
@click.option("--steps", default=300, type=click.IntRange(1))
@click.option("--seed", default=0)
def main(data: Path, base: str, out: Path, work: Path, jobs: int, **settings: Any) -> None:
    data = data / "news" if (data / "news").is_dir() else data
    setup = Setup(data.resolve(), str(find_checkpoint(base)), **settings)
    work /= hashlib.sha256(repr(setup).encode()).hexdigest()[:12]
    for folder in (work, out):
        folder.mkdir(parents=True, exist_ok=True)
    sizes = {split: setup.corpus(split) for split in ("train", "dev", "test")}
    about = asdict(setup) | {
        "data": {name: f"{len(c.documents)} articles, {c.events()} events" for name, c in sizes.items()},
        "base": Path(base).name,
        "jobs": jobs,
    }
    record = work / "runs.json"
    done: dict[str, Any] = json.loads(record.read_bytes()) if record.exists() else {}
    running: dict[Future, str] = {}
    failed: set[str] = set()
    with training_pool(jobs) as pool:
        while True:
            record.with_suffix(".tmp").write_text(json.dumps(done))
            record.with_suffix(".tmp").replace(record)
            (out / "paper.json").write_text(json.dumps({"setup": about, "runs": done}, indent=1) + "\n")
            (out / "paper.md").write_text(report(about, done))
            for name, job in ready_jobs(done, work).items():
                if name not in {*done, *failed, *running.values()}:
                    running[pool.submit(run, setup, *job)] = name
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                name = running.pop(future)
                if error := future.exception():
                    failed.add(name)
                    click.echo(f"Failed: {name}: {error.__cause__ or error}", err=True)
                else:
                    done[name] = future.result()
                    click.echo(f"Finished: {name}", err=True)
    click.echo(report(about, done))
    if failed:
        raise click.ClickException(f"These runs failed: {', '.join(sorted(failed))}.")


if __name__ == "__main__":
    main()
