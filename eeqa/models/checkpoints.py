"""Find a transformers checkpoint, in a folder or on the Hugging Face hub."""

import json
import os
import re
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from eeqa.errors import ModelError, needs_extra

CONFIG = "config.json"
VOCABULARIES = (
    "tokenizer.json",
    "vocab.txt",
    "vocab.json",
    "spiece.model",
    "spm.model",
    "sentencepiece.bpe.model",
)
# Nothing else is ever fetched or read: no pickle and no code.
FILES = (
    CONFIG,
    "model*.safetensors",
    "model.safetensors.index.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "merges.txt",
    *VOCABULARIES,
)


def is_hub_name(source: str | Path) -> bool:
    """Whether this is "owner/name", and nothing here suggests that a path was meant."""
    if isinstance(source, Path) or not re.fullmatch(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", source, re.ASCII):
        return False
    owner, name = source.split("/")
    holders = [path.parent.name for path in Path().glob(f"*/{name}")]
    return not Path(owner).exists() and not get_close_matches(owner, holders)


def find_checkpoint(source: str | Path) -> Path:
    """The checkpoint's folder. Only a hub model that is not in the cache needs the network."""
    folder = _fetch(str(source)) if is_hub_name(source) else Path(source)
    if not folder.is_dir():
        raise ModelError(
            f"There is no model folder {source}. Give builtin, a folder, or a hub name as owner/name."
        )
    if not (folder / CONFIG).is_file():
        raise ModelError(f"{source} is not a model: it has neither manifest.json nor {CONFIG}.")
    if not any(folder.glob("model*.safetensors")):
        raise ModelError(
            f"{source} has no model.safetensors. Pickled weights can run code, so eeqa does not load them: "
            "choose another model, or convert this one to safetensors."
        )
    if not any((folder / file).is_file() for file in VOCABULARIES):
        raise ModelError(f"{source} has no tokenizer. Save the model's tokenizer in the same folder.")
    return folder


def read_config(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / CONFIG).read_bytes()))
    except (ValueError, TypeError) as error:
        raise ModelError(f"{folder / CONFIG} is damaged. Copy or download the model again.") from error


def _fetch(name: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    with needs_extra("train", f"The hub model {name}"):
        from huggingface_hub import snapshot_download, try_to_load_from_cache

    with suppress(ValueError):  # a name that the hub does not allow, which is reported below
        if isinstance(weights := try_to_load_from_cache(name, "model.safetensors"), str):
            folder = Path(weights).parent
            if (folder / CONFIG).exists() and any((folder / file).exists() for file in VOCABULARIES):
                return folder
    try:
        return Path(snapshot_download(name, allow_patterns=list(FILES)))
    except Exception as error:  # the hub's client and its HTTP library share nothing narrower
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"{name} is no folder here, and the hub did not supply it ({cause}). "
            "Check the name and the network."
        ) from error
