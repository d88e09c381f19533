"""From a network's logits to probabilities, and the probability at which a candidate is kept."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Scale:
    slope: float = 1.0
    bias: float = 0.0
    threshold: float = 0.5

    def probability(self, logit: float) -> float:
        return round(0.5 + 0.5 * math.tanh((self.slope * logit + self.bias) / 2), 4)


@dataclass(frozen=True)
class Calibration:
    trigger: Scale = Scale()
    argument: Scale = Scale()

    def keeping_all_answers(self) -> "Calibration":
        """Algorithm 1 alone, without the dynamic threshold."""
        return replace(self, argument=replace(self.argument, threshold=0.0))


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(probability / (1 - probability))
