"""The packed network. Nothing in its weights is tied to a list of types or roles.

Its stages are separate methods, and each is exported as one ONNX graph. Masks are None where nothing is
padded. `first` and `last` hold each word's first and last piece, and 0 for padding.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from eeqa.document import STATUSES
from eeqa.encoders.torch.layers import Embeddings, Layer, Shape, parts
from eeqa.questions.packed import REACH
from eeqa.schema import SPAN_STYLES

KEY = 64  # the width of the vectors that point at words
MATCH = 256  # of those that match a word to a type's description
LIKENESS = 128  # of those that compare a word with a type's examples
IMPOSSIBLE = -1e4
# Nearly every word and span is a negative, so scores start out low.
TRIGGER_PRIOR, BOUNDARY_PRIOR = -12.0, -3.0


def perceptron(width: int, output: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, output))


def pick(states: Tensor, index: Tensor) -> Tensor:
    """states[row, index[row]] for each row. As a product it is quick in ONNX and in the backward pass."""
    chosen = index[..., None] == torch.arange(states.shape[1], device=states.device)
    return chosen.to(states.dtype) @ states


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.embeddings = Embeddings(shape)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        self.trigger_head = TriggerHead(shape.width)
        self.argument_head = ArgumentHead(shape.width)

    def read(self, ids: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The states that every event of the sentence shares, and those that triggers are scored from."""
        states = [self.embeddings(ids)]
        for layer in list(self.layers)[: self.shape.trigger_layers]:
            states.append(layer(states[-1], mask))
        return states[self.shape.shared_layers], states[-1]

    def describe(self, states: Tensor, pools: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """A prompt's vectors: as a type, its description and examples; as a question, one per span style."""
        pooled = pools @ states
        return *self.trigger_head.describe(pooled), self.argument_head.describe(pooled[:, 0])

    def triggers(
        self, states: Tensor, first: Tensor, descriptions: Tensor, examples: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits: [rows, words, types] of being a trigger, and [rows, words] of continuing one."""
        return self.trigger_head(pick(states, first), descriptions, examples)

    def arguments(
        self,
        states: Tensor,
        marks: Tensor,
        questions: Tensor,
        first: Tensor,
        last: Tensor,
        mask: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        """Ask all of each event's questions in one pass. The mask covers the pieces, then the questions."""
        length = states.shape[1]
        on_trigger = (marks == REACH).to(states.dtype)[:, None]
        on_trigger = on_trigger / on_trigger.sum(-1, keepdim=True)
        states = self.argument_head.prepare(states, marks, questions, on_trigger)
        for layer in list(self.layers)[self.shape.shared_layers :]:
            states = layer(states, mask)
        return self.argument_head(states[:, :length], states[:, length:], first, last, on_trigger)


class TriggerHead(nn.Module):
    """A word triggers a type if it matches the description, is like one of the examples, or both."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.word = perceptron(width, MATCH + 2)
        self.description = perceptron(width, MATCH)
        self.likeness = nn.Linear(width, LIKENESS)

    def describe(self, pooled: Tensor) -> tuple[Tensor, Tensor]:
        return self.description(pooled[:, 0]), functional.normalize(self.likeness(pooled[:, 1:]), dim=-1)

    def forward(self, words: Tensor, descriptions: Tensor, examples: Tensor) -> tuple[Tensor, Tensor]:
        features = self.word(words)
        match = (features[..., :MATCH] @ descriptions.T).float() / 4
        likeness = functional.normalize(self.likeness(words), dim=-1) @ examples.flatten(0, 1).T
        nearest = likeness.unflatten(-1, (-1, examples.shape[1])).amax(-1).float()
        return match + 8 * nearest + features[..., -2:-1].float() + TRIGGER_PRIOR, features[..., -1].float()


class ArgumentHead(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.question = nn.Linear(width, width)
        self.styles = nn.Parameter(0.2 * torch.randn(len(SPAN_STYLES), width))
        self.about = nn.Linear(width, width)
        self.question_norm = nn.LayerNorm(width)
        self.marks = nn.Parameter(torch.zeros(2 * REACH + 1, width))
        nn.init.normal_(self.marks[REACH], std=0.3)
        self.pointers = perceptron(width, 4 * KEY)
        self.opening = perceptron(width, 5 * KEY)
        self.closing = perceptron(width, 4 * KEY)
        self.status = nn.Linear(width, len(STATUSES))

    def describe(self, pooled: Tensor) -> Tensor:
        return (pooled + self.question(pooled))[:, None] + self.styles

    def prepare(self, states: Tensor, marks: Tensor, questions: Tensor, on_trigger: Tensor) -> Tensor:
        # Questions get no position, so their order cannot matter.
        questions = self.question_norm(questions + self.about(on_trigger @ states))
        return torch.cat([states + functional.embedding(marks, self.marks), questions], 1)

    def forward(
        self, states: Tensor, questions: Tensor, first: Tensor, last: Tensor, on_trigger: Tensor
    ) -> tuple[Tensor, ...]:
        """Start, end, no-answer and pair scores; phrase logits [rows, 2, words, words]; status logits."""
        opening, closing = self.opening(states), self.closing(states)
        to_start, to_end, to_inside, gate = parts(self.pointers(questions) / 2, 4)
        starts, insides, left, opens, phrase_starts = parts(pick(opening, first), 5)
        ends, right, closes, phrase_ends = parts(pick(closing, last), 4)

        start, end = (to_start @ starts.mT).float(), (to_end @ ends.mT).float()
        no_answer = torch.cat([to_start @ opening[:, :1, :KEY].mT, to_end @ closing[:, :1, :KEY].mT], -1)
        # Every word inside a span must belong there. This is what keeps a list's members apart.
        inside = functional.logsigmoid((to_inside @ insides.mT).float() + 1)
        through = inside.cumsum(-1)
        fit = ((gate[:, :, None] * left[:, None]) @ right[:, None].mT).float()
        pair = fit + through[:, :, None] - (through - inside)[..., None]

        order = torch.arange(first.shape[1], device=first.device)
        ahead = order - order[:, None]
        backwards = (opens @ phrase_starts.mT).float() + 0.2 * ahead
        forwards = (closes @ phrase_ends.mT).float() - 0.5 * ahead
        phrases = torch.stack(
            [
                backwards.masked_fill(ahead > 0, IMPOSSIBLE),
                forwards.masked_fill((ahead < 0) | (first == 0)[:, None], IMPOSSIBLE),
            ],
            1,
        )
        status = self.status(on_trigger @ states)[:, 0].float()
        return start, end, no_answer.float() - BOUNDARY_PRIOR, pair, phrases, status
