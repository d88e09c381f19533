"""Load networks and tokenizers through transformers, from local folders only."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoTokenizer
from transformers.utils import logging

from eeqa.errors import ModelError
from eeqa.text.pieces import POSITIONS

SAFELY = {"local_files_only": True, "trust_remote_code": False}

logging.set_verbosity_error()
logging.disable_progress_bar()


def load_transformer(kind: Any, folder: Path, *, whole: bool = False, **settings: Any) -> Any:
    """`kind` is an Auto class. Unless `whole`, a head that the checkpoint lacks starts at random."""
    with _explained(folder):
        network, report = kind.from_pretrained(
            folder,
            use_safetensors=True,
            dtype=torch.float32,
            output_loading_info=True,
            ignore_mismatched_sizes=not whole,
            **SAFELY,
            **settings,
        )
    if whole and report["missing_keys"]:
        raise ModelError(
            f"The weights in {folder} lack {min(report['missing_keys'])}. Choose a trained model."
        )
    if 0 < getattr(network.config, "max_position_embeddings", POSITIONS) < POSITIONS:
        raise ModelError(f"The model in {folder} reads fewer than {POSITIONS} positions. Choose another.")
    return network


def load_tokenizer(folder: Path) -> Tokenizer:
    with _explained(folder):
        return AutoTokenizer.from_pretrained(folder, **SAFELY).backend_tokenizer


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # transformers, tokenizers and safetensors share nothing narrower
        cause = str(error).strip().partition("\n")[0]
        if "trust_remote_code" in str(error):
            cause = "it needs code of its own, which eeqa never runs"
        raise ModelError(
            f"Cannot load the model in {folder}: {cause.rstrip('.')}. Copy it again, or choose another."
        ) from error
