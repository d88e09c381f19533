"""The training loop. Each step follows from the seed alone, so a resumed run goes on as if unbroken."""

import math
import random
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from rich.progress import Progress
from torch.utils.data import DataLoader, Dataset

from eeqa.encoders.torch.backend import half_precision
from eeqa.training.batches import Batch
from eeqa.training.examples import Example
from eeqa.training.learners import Learner
from eeqa.training.recipe import Recipe

WARM_UP = 0.06
SORTED_TOGETHER = 30  # batches; more would save padding but mix lengths less


def plan_steps(examples: list[Example], epochs: float, batch_size: int, seed: int) -> list[list[Example]]:
    """Every step's examples, of like length."""
    rng, steps = random.Random(seed), []
    for epoch in range(math.ceil(epochs)):
        share = min(epochs - epoch, 1)
        drawn = [x for x in examples for _ in range(int(x.corpus.source.repeat * share + rng.random()))]
        rng.shuffle(drawn)
        batches = []
        for start in range(0, len(drawn), size := SORTED_TOGETHER * batch_size):
            pool = sorted(
                drawn[start : start + size], key=lambda x: len(x.window.words) * rng.uniform(0.85, 1.15)
            )
            batches += [pool[n : n + batch_size] for n in range(0, len(pool), batch_size)]
        steps += rng.sample(batches, len(batches))
    return steps


@dataclass
class Steps(Dataset):
    learner: Learner
    steps: list[list[Example]]
    seed: int

    def __getitem__(self, step: int) -> Batch:
        return self.learner.batch(self.steps[step], random.Random(f"{self.seed}/{step}"))


def run_steps(
    learner: Learner,
    steps: list[list[Example]],
    recipe: Recipe,
    judge: Callable[[], float] | None,
    checkpoint: Path,
    say: Callable[[str], None],
) -> None:
    """Train, and leave the learner at the step that `judge` scored best, or else at the last."""
    module = learner.module
    device = next(module.parameters()).device
    groups = learner.parameter_groups()
    trained = [parameter for parameters, _ in groups for parameter in parameters]
    optimizer = torch.optim.AdamW([{"params": p} for p, _ in groups], betas=(0.9, 0.98), eps=1e-6, fused=True)
    state: dict[str, Any] = {"done": 0, "best_score": -1.0, "best": None}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device, weights_only=True)
        module.load_state_dict(state.pop("module"))
        optimizer.load_state_dict(state.pop("optimizer"))
        say(f"Resuming after step {state['done']} of {len(steps)}.")
    # Early checkpoints never win, so they are not judged.
    judged = {round(len(steps) * (1 - 0.6 * n / recipe.evaluations)) for n in range(recipe.evaluations)}
    remaining = range(state["done"], len(steps))
    # On a CPU, workers would only compete with the network. They must be forked: learners do not pickle.
    forks = device.type == "cuda" and sys.platform == "linux"
    workers: dict[str, Any] = {"num_workers": 3, "multiprocessing_context": "fork"} if forks else {}
    loader = DataLoader(Steps(learner, steps, recipe.seed), None, sampler=remaining, **workers)
    console, losses, started = Console(stderr=True), [], time.monotonic()
    saved = started
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Training", total=len(steps), completed=state["done"])
        for step, batch in zip(remaining, loader, strict=True):
            torch.manual_seed(recipe.seed * 1_000_003 + step)
            rate = min(
                (step + 1) / (WARM_UP * len(steps)), (len(steps) - step) / ((1 - WARM_UP) * len(steps)), 1
            )
            for group, (_, multiple) in zip(optimizer.param_groups, groups, strict=True):
                group["lr"] = rate * multiple * (recipe.learning_rate or learner.learning_rate)
            module.train()
            with half_precision(device):
                loss = learner.loss(
                    {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}
                )
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.detach())
            done = state["done"] = step + 1
            progress.advance(bar)
            if done in judged or done % max(len(steps) // 10, 1) == 0:
                seconds, mean = time.monotonic() - started, sum(losses) / len(losses)
                line = f"Step {done}/{len(steps)}, {seconds:.0f} s: loss {mean:.3f}"
                losses = []
                if judge and done in judged:
                    with half_precision(device):
                        result = judge()
                    line += f", dev {100 * result:.1f}"
                    if result >= state["best_score"]:
                        state.update(
                            best_score=result, best={k: v.clone() for k, v in module.state_dict().items()}
                        )
                say(line)
            if time.monotonic() - saved >= 60 * recipe.save_minutes:
                unfinished = checkpoint.with_suffix(".tmp")
                torch.save(
                    state | {"module": module.state_dict(), "optimizer": optimizer.state_dict()}, unfinished
                )
                unfinished.replace(checkpoint)
                saved = time.monotonic()
    if state["best"]:
        module.load_state_dict(state["best"])
