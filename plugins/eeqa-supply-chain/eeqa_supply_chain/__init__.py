"""Supply-chain event types, and shorter questions for them."""

from pathlib import Path

import eeqa

HERE = Path(__file__).parent


@eeqa.hookimpl
def eeqa_schemas() -> dict[str, Path]:
    return {"supply-chain": HERE / "schema.toml"}


@eeqa.hookimpl
def eeqa_templates() -> dict[str, Path]:
    return {"supply-chain-brief": HERE / "questions.toml"}
