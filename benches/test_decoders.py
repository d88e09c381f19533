"""The Rust decoder against the Python reference, NumPy and a sort."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from baselines import numpy_candidates
from figures import seconds

from eeqa.decoding.reference import PythonDecoder
from eeqa.decoding.rust import RustDecoder


@pytest.fixture(scope="module")
def calls(extractor, corpus):
    """The model's own scores for real text, as the decoder is given them."""
    seen = []

    def candidates(*arrays, **options):
        seen.append(arrays)
        return extractor.decoder.candidates(*arrays, **options)

    spy = replace(extractor, decoder=SimpleNamespace(candidates=candidates))
    list(spy.pipe(corpus.first_articles(12_000)))
    return seen


def one_batch(calls):
    def joined(arrays):
        shape = np.max([array.shape for array in arrays], axis=0)
        gaps = [[(0, 0), *((0, gap) for gap in (shape - array.shape)[1:])] for array in arrays]
        return np.concatenate([np.pad(array, gap) for array, gap in zip(arrays, gaps, strict=True)])

    return [[joined(column) for column in zip(*calls, strict=True)]]


@pytest.mark.parametrize("batched", [True, False], ids=["one batch", "as a run calls it"])
def test_span_decoding(once, figures, extractor, calls, batched):
    batches = one_batch(calls) if batched else calls
    limits = {"max_length": extractor.manifest.max_span, "slack": extractor.manifest.slack}

    def decode(candidates):
        return [candidates(*arrays, **limits) for arrays in batches]

    rust = once(seconds, partial(decode, RustDecoder().candidates), 20)
    for name, other, mark in [("Python", PythonDecoder().candidates, 100), ("NumPy", numpy_candidates, 5)]:
        taken = seconds(partial(decode, other), 3)
        figures.add(
            f"Rust decoding against {name}, {'one batch' if batched else 'as a run calls it'}",
            taken / rust,
            at_least=mark if batched else None,
            detail=f"{taken * 1e3:,.1f} ms against {rust * 1e3:.2f} ms",
        )
        np.testing.assert_equal(decode(other), decode(RustDecoder().candidates))


def test_threshold_search(once, figures, corpus):
    random = np.random.default_rng(0)
    scores = random.standard_normal(corpus.scaled(1_000_000), np.float32)
    correct = scores < random.standard_normal(len(scores))
    search = once(seconds, partial(RustDecoder().threshold, scores, correct, int(correct.sum() * 1.2)), 10)
    sort = seconds(partial(np.sort, scores), 10)
    detail = f"{len(scores):,} candidates: {search * 1e3:.1f} ms against {sort * 1e3:.1f} ms"
    figures.add("Time of a threshold search against np.sort", search / sort, at_most=2, detail=detail)
