"""The packed layout's loss.

Every word and every span is its own yes-or-no question. So several answers can be right at once, scores come
out as probabilities, and a type's scores do not depend on which other types the schema has.
"""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from eeqa.encoders.torch.network import Network
from eeqa.training.batches import IGNORED

Tensors = dict[str, Tensor]

TRIGGER_WEIGHT, BOUNDARY_WEIGHT, PHRASE_WEIGHT, STATUS_WEIGHT = 2.0, 0.25, 0.3, 0.5


def packed_loss(network: Network, batch: Tensors, max_span: int) -> Tensor:
    shared, states = network.read(batch["ids"], batch["mask"])
    loss = 0 * states.sum().float()  # a batch may have nothing to learn from
    if "type_ids" in batch:
        loss = loss + TRIGGER_WEIGHT * _trigger_loss(network, states, batch)
    if "rows" in batch:
        loss = loss + _argument_loss(network, shared, batch, max_span)
    return loss / len(states)


def _describe(network: Network, batch: Tensors, kind: str) -> tuple[Tensor, ...]:
    _, states = network.read(batch[f"{kind}_ids"], batch[f"{kind}_mask"])
    return network.describe(states, batch[f"{kind}_pools"])


def _binary(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    return (binary_cross_entropy_with_logits(logits, targets, reduction="none") * weights).sum()


def _trigger_loss(network: Network, states: Tensor, batch: Tensors) -> Tensor:
    descriptions, examples, _ = _describe(network, batch, "type")
    logits, joins = network.triggers(states, batch["first"], descriptions, examples)
    targets, sureness = batch["trigger_targets"], batch["sureness"][:, None]
    # Where labels are not exhaustive, a word that the model is sure of is probably a missing label.
    doubt = (1 - logits.detach().sigmoid()).clamp(min=0.1)
    unmarked = torch.where(sureness < 1, sureness * doubt, 1.0) * batch["owned"][..., None]
    weights = torch.where(targets > 0, 1.0, unmarked)
    return _binary(logits, targets, weights) + _binary(
        joins, batch["joins"].clamp(min=0), batch["joins"] >= 0
    )


def _argument_loss(network: Network, shared: Tensor, batch: Tensors, max_span: int) -> Tensor:
    rows, asked = batch["rows"], batch["asked_mask"]
    questions = _describe(network, batch, "question")[2][batch["asked"], batch["styles"][:, None]]
    marks = pad(batch["marks"], (0, shared.shape[1] - batch["marks"].shape[1]))
    first, mask = batch["first"][rows], torch.cat([batch["mask"][rows], asked], 1)
    start, end, no_answer, pair, phrases, status = network.arguments(
        shared[rows], marks, questions, first, batch["last"][rows], mask
    )
    start, end = start - no_answer[..., :1], end - no_answer[..., 1:]
    spans = start[..., None] + end[:, :, None] + pair
    targets = torch.zeros_like(spans)
    targets[batch["answers"].unbind(1)] = 1

    words = asked[..., None] & (first > 0)[:, None]
    allowed = torch.ones_like(spans[0, 0], dtype=torch.bool).triu().tril(max_span - 1)
    # Starts and ends are also learnt alone, since Algorithm 1 compares each with [CLS].
    boundaries = _binary(start, targets.amax(3), words) + _binary(end, targets.amax(2), words)
    return (
        _binary(spans, targets, words[:, :, None] & allowed)
        + BOUNDARY_WEIGHT * boundaries
        + PHRASE_WEIGHT * _choice(phrases.flatten(0, 2), batch["phrases"].flatten())
        + STATUS_WEIGHT * _choice(status, batch["statuses"])
    )


def _choice(logits: Tensor, targets: Tensor) -> Tensor:
    return cross_entropy(logits, targets, ignore_index=IGNORED, reduction="sum")
