"""The Rust decoder equals the Python reference, and both do what the algorithms say."""

import math
import subprocess
import sys
import tracemalloc
from typing import Any

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.typing import NDArray

from eeqa import _decode
from eeqa.decoding import Candidates
from eeqa.decoding.reference import PythonDecoder
from eeqa.decoding.rust import RustDecoder

Decoder = PythonDecoder | RustDecoder

both = pytest.mark.parametrize("decoder", [PythonDecoder(), RustDecoder()], ids=["python", "rust"])
repeatable = settings(
    max_examples=200, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)

TIED = st.sampled_from([-1.0, -0.0, 0.0, 1.0, 2.0])
SPECIAL = st.sampled_from([math.nan, math.inf, -math.inf])
# One kind per example, since a mixture of all kinds would seldom tie.
SCORE_KINDS = st.sampled_from([TIED, TIED | SPECIAL, st.floats(-4, 4, width=32), st.floats(width=32)])


@st.composite
def batches(draw: st.DrawFn) -> dict[str, Any]:
    questions, width, scores = draw(st.integers(0, 3)), draw(st.integers(0, 7)), draw(SCORE_KINDS)
    return {
        "start": draw(arrays(np.float32, (questions, width), elements=scores)),
        "end": draw(arrays(np.float32, (questions, width), elements=scores)),
        "lengths": draw(arrays(np.int64, questions, elements=st.just(width) | st.integers(0, width))),
        "no_answer": draw(arrays(np.float32, (questions, 2), elements=scores)),
        "pair": draw(st.none() | arrays(np.float32, (questions, width, width), elements=scores)),
        "max_length": draw(st.integers(1, 8) | st.just(10**30)),
        "slack": draw(st.sampled_from([0.0, 0.1, 3.0, -1.0, math.inf, math.nan])),
    }


@st.composite
def labelled_scores(draw: st.DrawFn) -> tuple[NDArray[np.float32], NDArray[np.bool_], int]:
    entries = draw(st.lists(st.tuples(draw(SCORE_KINDS), st.booleans()), max_size=30))
    scores = np.array([score for score, _ in entries], np.float32)
    return scores, np.array([label for _, label in entries], np.bool_), draw(st.integers(0, 30))


def random_batch(questions: int = 3, width: int = 5, **changes: Any) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    return {
        "start": rng.standard_normal((questions, width), np.float32),
        "end": rng.standard_normal((questions, width), np.float32),
        "lengths": rng.integers(width // 2, width + 1, questions),
        "no_answer": rng.standard_normal((questions, 2), np.float32) - 1,
        "pair": rng.standard_normal((questions, width, width), np.float32),
        "max_length": 6,
        **changes,
    }


def rows(found: Candidates) -> list[tuple[Any, ...]]:
    assert [column.dtype for column in found] == [np.int64, np.int64, np.int64, np.float32]
    return list(zip(*(column.tolist() for column in found), strict=True))


def misaligned(array: NDArray[Any]) -> NDArray[Any]:
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@repeatable
@given(batches())
def test_candidates_agree(batch: dict[str, Any]) -> None:
    assert rows(RustDecoder().candidates(**batch)) == rows(PythonDecoder().candidates(**batch))


@pytest.mark.parametrize("changes", [{}, {"pair": None}, {"slack": math.inf, "max_length": 40}])
def test_candidates_agree_on_long_crowded_rows(changes: dict[str, Any]) -> None:
    batch = random_batch(30, 40, **changes)
    assert rows(RustDecoder().candidates(**batch)) == rows(PythonDecoder().candidates(**batch))


@repeatable
@given(labelled_scores())
def test_thresholds_equal_trying_every_score(case: tuple[Any, Any, int]) -> None:
    scores, correct, gold = case
    expected = (-math.inf, 0.0)
    for limit in np.unique(scores[~np.isnan(scores)]):
        kept = scores <= limit
        if (f1 := 2 * correct[kept].sum() / (kept.sum() + gold)) > expected[1]:
            expected = (limit, f1)
    assert RustDecoder().threshold(*case) == PythonDecoder().threshold(*case) == expected


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-3, 5), (1e30, 0)])
def test_thresholds_agree_where_rust_skips_most_scores(scale: float, offset: float) -> None:
    rng = np.random.default_rng(0)
    scores = rng.standard_normal(20_000).round(3)
    correct = scores < rng.standard_normal(20_000)
    case = ((scores * scale + offset).astype(np.float32), correct, 12_000)
    assert RustDecoder().threshold(*case) == PythonDecoder().threshold(*case)


@both
def test_answers_come_best_first_without_overlaps(decoder: Decoder) -> None:
    start = np.array([[-1, -1, -1, -1], [1, -1, 5, 9]], np.float32)
    end = np.array([[-1, -1, -1, -1], [-1, 1, 5, 9]], np.float32)
    batch = (start, end, np.array([4, 3]), np.zeros((2, 2), np.float32))
    assert rows(decoder.candidates(*batch, max_length=3)) == [(1, 2, 2, -10), (1, 0, 1, -2)]
    assert rows(decoder.candidates(*batch, max_length=1)) == [(1, 2, 2, -10)]


@both
def test_ties_give_any_number_of_short_answers(decoder: Decoder) -> None:
    zeros = np.zeros((1, 9), np.float32)
    found = decoder.candidates(zeros, zeros, np.array([9]), zeros[:, :2], max_length=4)
    assert rows(found) == [(0, word, word, 0) for word in range(9)]


@both
def test_nan_and_impossible_spans_are_no_answers(decoder: Decoder) -> None:
    start, zeros = np.array([[math.nan, -math.inf, math.inf]], np.float32), np.zeros((1, 3), np.float32)
    found = decoder.candidates(start, zeros, np.array([3]), zeros[:, :2], max_length=3, slack=math.inf)
    assert rows(found) == [(0, 2, 2, -math.inf)]


@both
def test_empty_input(decoder: Decoder) -> None:
    assert rows(decoder.candidates(**random_batch(0, 4))) == []
    assert rows(decoder.candidates(**random_batch(4, 0))) == []
    assert decoder.threshold(np.zeros(0, np.float32), np.zeros(0, np.bool_), 0) == (-math.inf, 0.0)


@both
@pytest.mark.parametrize(
    "rearrange",
    [
        pytest.param(np.asfortranarray, id="fortran"),
        pytest.param(lambda array: array.repeat(2, axis=-1)[..., ::2], id="strided"),
        pytest.param(lambda array: array[::-1].copy()[::-1], id="reversed"),
        pytest.param(lambda array: array.astype(array.dtype.newbyteorder()), id="byte-swapped"),
        pytest.param(lambda array: array.astype(np.float64), id="float64"),
        misaligned,
    ],
)
def test_memory_layout_does_not_matter(decoder: Decoder, rearrange: Any) -> None:
    batch = random_batch()
    moved = {name: rearrange(value) if np.ndim(value) else value for name, value in batch.items()}
    assert rows(decoder.candidates(**moved)) == rows(decoder.candidates(**batch)) != []
    scores, correct = np.array([3, 1, 2], np.float32), np.array([False, True, True])
    assert decoder.threshold(rearrange(scores), rearrange(correct), 2) == (2.0, 1.0)


@both
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("start", np.zeros(15)),
        ("start", np.zeros(())),
        ("end", np.zeros((5, 3))),
        ("lengths", np.array([1, 1])),
        ("lengths", np.array([[1, 1, 1]])),
        ("lengths", np.array([1, 1, 6])),
        ("lengths", np.array([1, -1, 1])),
        ("no_answer", np.zeros((2, 3))),
        ("pair", np.zeros((3, 5, 4))),
        ("max_length", 0),
        ("max_length", -1),
    ],
)
def test_bad_batches_are_refused_by_name(decoder: Decoder, name: str, value: Any) -> None:
    with pytest.raises(ValueError, match=f"^{name} must"):
        decoder.candidates(**random_batch() | {name: value})


@both
@pytest.mark.parametrize(
    ("name", "value"), [("na_scores", np.zeros((2, 1))), ("correct", np.ones(3)), ("gold_count", -1)]
)
def test_bad_labels_are_refused_by_name(decoder: Decoder, name: str, value: Any) -> None:
    good: dict[str, Any] = {"na_scores": np.zeros(2), "correct": np.ones(2), "gold_count": 2}
    with pytest.raises(ValueError, match=f"^{name} must"):
        decoder.threshold(**good | {name: value})


@pytest.mark.parametrize("rearrange", [np.asfortranarray, misaligned])
def test_the_extension_refuses_memory_that_it_would_misread(rearrange: Any) -> None:
    batch = random_batch(slack=0.0)
    with pytest.raises(ValueError, match="C-contiguous"):
        _decode.candidates(**batch | {"end": rearrange(batch["end"])})


def test_rust_does_not_copy_contiguous_input() -> None:
    batch = random_batch(1000, 20)
    tracemalloc.start()
    try:
        RustDecoder().candidates(**batch)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < batch["start"].nbytes / 2


def test_the_package_loads_neither_decoder() -> None:
    code = "import sys, eeqa.decoding as d; sys.exit(hasattr(d, 'rust') or hasattr(d, 'reference'))"
    subprocess.run([sys.executable, "-c", code], check=True)
