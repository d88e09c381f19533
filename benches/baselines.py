"""What eeqa is compared with: BERT-base passes, a NumPy decoder, and the processor's int8 rate."""

from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

import numpy as np
from figures import seconds

from eeqa.decoding import Candidates
from eeqa.encoders.onnx import onnxruntime, usable_cores

BERT = "google-bert/bert-base-uncased"


class Bert:
    """Bare fp32 forward passes. Tokenising and loading are not counted."""

    def __init__(self):
        import torch
        from transformers import AutoModel, AutoTokenizer

        torch.set_num_threads(usable_cores())
        self.tokenizer = AutoTokenizer.from_pretrained(BERT)
        self.model = AutoModel.from_pretrained(BERT, dtype=torch.float32, add_pooling_layer=False)
        self.model.requires_grad_(False)
        self._time(self.tokenizer(["warm up"] * 8, return_tensors="pt"))

    def estimate(self, inputs, *, batch_size, sample, positions=None):
        """Seconds for all inputs, and the share of their tokens that was timed.

        Inputs are texts or pairs, sorted by length. Evenly spaced batches are timed, about `sample` tokens
        of them, and the time is scaled by tokens, padding included.
        """
        rows = sorted(self.tokenizer(inputs, truncation=True, max_length=positions)["input_ids"], key=len)
        batches = [rows[n : n + batch_size] for n in range(0, len(rows), batch_size)]
        tokens = np.array([len(batch) * (positions or len(batch[-1])) for batch in batches])
        step = min(max(tokens.sum() // sample, 1), len(batches))
        taken = 0.0
        for batch in batches[step // 2 :: step]:
            width = positions or len(batch[-1])
            taken += self._time(
                self.tokenizer.pad({"input_ids": batch}, "max_length", width, return_tensors="pt")
            )
        share = tokens[step // 2 :: step].sum() / tokens.sum()
        return taken / share, share

    def _time(self, batch):
        import torch

        start = perf_counter()
        with torch.inference_mode():
            self.model(**batch)
        return perf_counter() - start


def int8_operations_per_second():
    """onnxruntime's rate on one large product per core, with nothing else to do."""
    from onnx import TensorProto, helper, numpy_helper

    rows, inner, columns, products = 512, 768, 1536, 100
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
        "product",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, [rows, inner])],
        [helper.make_tensor_value_info("y", TensorProto.INT32, [rows, columns])],
        [numpy_helper.from_array(np.ones((inner, columns), np.int8), "w")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    inputs = {"x": np.ones((rows, inner), np.uint8)}
    with ThreadPoolExecutor(usable_cores()) as pool:
        taken = seconds(lambda: list(pool.map(lambda _: len(session.run(None, inputs)), range(products))), 3)
    return 2 * rows * inner * columns * products / taken


def numpy_candidates(start, end, lengths, no_answer, pair, *, max_length, slack):
    """Algorithm 1 with no loop over questions or spans."""
    width = start.shape[1]
    floors, real = no_answer - np.float32(slack), np.arange(width) < lengths[:, None]
    question, first = np.nonzero(real & (start >= floors[:, :1]))
    can_end = real & (end >= floors[:, 1:])
    reach = first[:, None] + np.arange(min(max_length, width))
    row, column = np.nonzero((reach < width) & can_end[question[:, None], np.minimum(reach, width - 1)])
    question, first, last = question[row], first[row], reach[row, column]
    score = start[question, first] + end[question, last] + pair[question, first, last]
    na_score = no_answer.sum(1)[question] - score
    order = np.lexsort((na_score, question))
    question, first, last = question[order], first[order], last[order]
    # Each round keeps every question's best remaining span, and drops those that overlap it.
    kept, left = np.zeros(len(order), bool), np.arange(len(order))
    while len(left):
        is_best = np.r_[True, np.diff(question[left]) > 0]
        best = left[is_best][is_best.cumsum() - 1]
        kept[best] = True
        left = left[(last[left] < first[best]) | (first[left] > last[best])]
    return Candidates(question[kept], first[kept], last[kept], na_score[order][kept])
