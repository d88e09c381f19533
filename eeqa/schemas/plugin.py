"""The schemas that ship in templates/."""

from pathlib import Path

from eeqa.hookspecs import hookimpl

TEMPLATES = Path(__file__).parent.parent / "templates"


@hookimpl
def eeqa_schemas() -> dict[str, Path]:
    return {path.stem: path for path in TEMPLATES.glob("*.toml")}
