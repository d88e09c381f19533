"""Real packages, installed by pip into an environment that has only what eeqa itself requires."""

import ast
import json
import os
import re
import subprocess
import sysconfig
import tomllib
import venv
from importlib import import_module, metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import eeqa

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
ARREST = "echo 'Police arrested Ann in Paris.'"


def link_distributions(requirements, site, extras=("",)):
    """Link installed packages and all that they require, which needs no network."""
    for requirement in map(Requirement, requirements):
        if requirement.marker and not any(requirement.marker.evaluate({"extra": each}) for each in extras):
            continue
        found = metadata.distribution(requirement.name)
        tops = {file.parts[0] for file in found.files} - {"..", "__pycache__"}
        for top in (new := [top for top in tops if not (site / top).exists()]):
            (site / top).symlink_to(found.locate_file(top))
        if new or requirement.extras:
            link_distributions(found.requires or (), site, ("", *requirement.extras))


class Environment:
    def __init__(self, folder):
        self.folder, home = folder, folder / "env"
        venv.create(home, symlinks=True)
        self.site = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        link_distributions([*project["dependencies"], "pip", "flit-core"], self.site)
        (self.site / "eeqa").symlink_to(Path(eeqa.__file__).parent)  # with its built extension
        self.record("eeqa", project["version"])
        (folder / "plugins").symlink_to(ROOT / "plugins")
        for name in ("eeqa", "pip"):
            (home / "bin" / name).write_text(f'#!/bin/sh\nexec python -m {name} "$@"\n')
            (home / "bin" / name).chmod(0o755)
        self.variables = {
            "PATH": f"{home / 'bin'}:{os.defpath}",
            "HOME": str(folder),
            "PIP_NO_INDEX": "1",
            "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this as the value of "build isolation"
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }

    def run(self, script, status=0):
        result = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == status, result.stderr
        return result

    def events(self, script):
        return json.loads(self.run(script).stdout)["events"]

    def record(self, name, version):
        (info := self.site / f"{name}-{version}.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        return info

    def add(self, name, code):
        """Put a one-file plugin in place as pip would."""
        (self.site / f"{name}.py").write_text(f"import eeqa\n{code}\n")
        (self.record(name, "1.0") / "entry_points.txt").write_text(f"[eeqa]\n{name} = {name}\n")


@pytest.fixture(scope="module")
def guided(tmp_path_factory):
    """An environment in which every command of docs/plugins.md has been run, and what they printed."""
    environment = Environment(tmp_path_factory.mktemp("guided"))
    blocks = re.findall(r"^```(?:sh|console)\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)
    environment.printed = environment.run(re.sub(r"(?m)^\$ ", "", "".join(blocks))).stdout
    return environment


def test_the_environment_has_no_torch(guided):
    assert "No module named 'torch'" in guided.run("python -c 'import torch'", status=1).stderr


def test_the_tutorial_ends_in_a_working_plugin(guided):
    assert "floods (eeqa-floods 0.1.0)\n  schemas: floods\n  inferencers: placed\n" in guided.printed
    assert "problem" not in guided.printed
    (flood,) = json.loads(guided.printed.splitlines()[-1])["events"]
    assert (flood["type"], flood["trigger"]["text"]) == ("Flood", "flooded")


def test_the_schema_plugin(guided):
    listed = guided.run("eeqa schema list").stdout
    assert re.search(r"supply-chain +8 event types .*\nsupply-chain-brief +question set", listed)
    options = "--schema supply-chain --questions supply-chain-brief"
    events = guided.events(f"echo 'Acme recalled 4,000 kettles on Monday.' | eeqa run {options}")
    assert [(event["type"], event["trigger"]["text"]) for event in events] == [("Recall", "recalled")]


def test_the_strategy_plugin(guided):
    shown = guided.run("eeqa schema show supply-chain --questions supply-chain-brief --strategy in-context")
    assert "Company  Recall: Which company recalls?\n" in shown.stdout


def test_the_inferencer_plugin(guided):
    (guided.folder / "twice.toml").write_text(
        'extends = "ace2005"\n[events."Justice.Arrest-Jail".roles]\n'
        'Person = "Who was arrested?"\nAgain = "Who was arrested?"\n'
    )
    options = "--schema twice.toml --strategy in-context --inferencer one-role --min-score 0"
    event = next(e for e in guided.events(f"{ARREST} | eeqa run {options}") if e["type"].endswith("Jail"))
    roles = [{each["role"], *each.get("evidence", {}).get("dropped", ())} for each in event["arguments"]]
    assert any(each >= {"Person", "Again"} for each in roles)
    assert len({(each["start"], each["end"]) for each in event["arguments"]}) == len(roles)


def hook(name, value):
    return f"@eeqa.hookimpl\ndef {name}(): return {value}\n"


BROKEN = {
    "no_import": ("import not_installed", "failed to load: ModuleNotFoundError"),
    "no_syntax": ("def (", "SyntaxError"),
    "exits": ("print('noise'); raise SystemExit(3)", "SystemExit: 3"),
    "misspelt": (hook("eeqa_schema", "{}"), "eeqa_schema is not a hook. Did you mean 'eeqa_schemas'?"),
    "unmarked": ("def eeqa_schemas(): return {}", "@eeqa.hookimpl"),
    "looks_up": (hook("eeqa_encoders", "eeqa.find_component('encoders', 'gone')"), "Unknown encoder 'gone'"),
    "empty": ("", "no hooks"),
    "arguments": ("@eeqa.hookimpl\ndef eeqa_schemas(app): return {}", "PluginValidationError"),
    "raises": (hook("eeqa_formats", "1 / 0"), "eeqa_formats failed: ZeroDivisionError"),
    "no_dict": (hook("eeqa_inferencers", "['mine']"), "must return a dict"),
    "no_file": (hook("eeqa_schemas", "{'gone': 'gone.toml'}"), "gone.toml is not a file"),
    "no_factory": (hook("eeqa_span_decoders", "{'three': 3}"), "must be a factory"),
    "bad_format": (hook("eeqa_formats", "{'odd': object}"), "extensions"),
    "takes_ours": (hook("eeqa_span_decoders", "{'rust': dict}"), "built-in has taken that name"),
    "takes_theirs": (hook("eeqa_formats", "{'lines': dict}"), "sound has taken that name"),
}
# The hooks that plugins/ does not use, through public names alone.
SOUND = """
from eeqa.protocols import BadRecord, read_lines

class Lines:
    extensions = (".lines",)
    def read(self, path, options):
        for item in read_lines(path, options):
            yield item if isinstance(item, BadRecord) else eeqa.Document(item[1].strip(), id=item[0])
    def write(self, documents, path, schema):
        lines = [f"{d.id} {e.trigger.text} {e.status}\\n" for d in documents for e in d.events]
        path.write_text("".join(lines))
        return []

class Denying:
    def __init__(self, model, device):
        self.inner = eeqa.find_component("encoders", "onnx")(model, device)
        self.score_triggers = self.inner.score_triggers
    def score_arguments(self, queries):
        return [scores._replace(status=1) for scores in self.inner.score_arguments(queries)]
"""
SOUND += hook("eeqa_formats", "{'lines': Lines}") + hook("eeqa_encoders", "{'denying': Denying}")
SOUND += hook("eeqa_span_decoders", "{'plain': eeqa.find_component('span_decoders', 'python')}")


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("troubled"))
    for name, (code, _) in BROKEN.items():
        environment.add(name, code)
    environment.add("sound", SOUND)
    return environment


def test_each_broken_plugin_is_named_with_its_problem(troubled):
    problems = {
        each["name"]: each["problems"] for each in json.loads(troubled.run("eeqa plugins --json").stdout)
    }
    assert problems["sound"] == problems["built-in"] == []
    for name, (_, expected) in BROKEN.items():
        assert [expected in problem for problem in problems[name]] == [True], name
    assert "misspelt (misspelt 1.0)\n  problem: eeqa_schema is not" in troubled.run("eeqa plugins").stdout


def test_broken_plugins_stop_neither_eeqa_nor_a_sound_one(troubled):
    assert troubled.events(f"{ARREST} | eeqa run")[0]["trigger"]["text"] == "arrested"
    script = f"{ARREST} > in.lines; eeqa run in.lines -o out.lines --encoder denying --decoder plain"
    assert troubled.run(f"{script}; cat out.lines").stdout == "in.lines:1 arrested negated\n"
    assert "see `eeqa plugins`" in troubled.run("eeqa schema check gone", status=1).stderr


def test_the_listed_public_names_exist_and_are_all_that_our_plugins_use():
    rows = re.findall(r"^\| `(eeqa(?:\.\w+)?)` \| (.*?) \|", GUIDE, re.MULTILINE)
    public = {(module, name) for module, names in rows for name in re.findall(r"\w+", names)}
    assert public and all(hasattr(import_module(module), name) for module, name in public)
    for path in (ROOT / "plugins").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("eeqa"):
                assert {(node.module, alias.name) for alias in node.names} <= public
