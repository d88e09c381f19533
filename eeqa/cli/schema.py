"""eeqa schema list, show, check and draft"""

from dataclasses import replace
from itertools import product
from pathlib import Path

import click

from eeqa.cli.options import comma_list
from eeqa.errors import EeqaError, UnknownNameError

MOST_NOTES = 20

questions_option = click.option("--questions", help="A question set's name or file, to reword the roles.")


@click.group("schema")
def command() -> None:
    """List, show, check and draft schemas."""


@command.command("list")
def list_schemas() -> None:
    """List the schemas and question sets that can be given by name."""
    from eeqa import registry
    from eeqa.schemas.files import load_schema

    for plugin in registry.plugins():
        for name in sorted(plugin.offers["schemas"]):
            try:
                size = _count(len(load_schema(name).types), "event type")
            except EeqaError:
                size = f"broken: run `eeqa schema check {name}`"
            _say(f"{name:<24} {size:<18} {plugin.origin}")
        for name in sorted(plugin.offers["templates"]):
            _say(f"{name:<24} {'question set':<18} {plugin.origin}")


@command.command()
@click.argument("schema", required=False)
@questions_option
@click.option("--types", callback=comma_list, metavar="T,...", help="Show only these event types.")
@click.option("--strategy", help="How questions are worded. Default: the model's own.")
@click.option("--model", default="builtin", help="The model whose schema and strategy are the defaults.")
@click.option(
    "--toml", "as_toml", is_flag=True, help="Print a schema file to edit, with `extends` filled in."
)
def show(
    *,
    schema: str | None,
    questions: str | None,
    types: list[str] | None,
    strategy: str | None,
    model: str,
    as_toml: bool,
) -> None:
    """Print a schema's types, and its questions exactly as they are asked."""
    from eeqa import registry
    from eeqa.models.opening import open_model
    from eeqa.questions.single import with_trigger
    from eeqa.schemas.files import apply_questions, load_schema, schema_to_toml

    manifest = open_model(model).manifest
    chosen = manifest.schema if schema is None else load_schema(schema)
    if questions is not None:
        chosen = apply_questions(chosen, questions)
    for name in sorted(set(types or ()) - chosen.types.keys()):
        raise UnknownNameError.among("event type", name, chosen.types)
    chosen = replace(chosen, types={name: chosen.types[name] for name in types or chosen.types})
    if as_toml:
        click.echo(schema_to_toml(chosen), nl=False)
        return
    own = manifest.strategies if manifest.network.get("ensemble") else manifest.strategies[:1]
    strategies = {
        name: registry.find("question_strategies", name)() for name in ([strategy] if strategy else own)
    }
    _say(f"{chosen.name}: {_count(len(chosen.types), 'event type')}, {' and '.join(strategies)} questions")
    for name, event_type in chosen.types.items():
        _say(f"\n{name}  {event_type.description}".rstrip())
        _say(f"  triggers: {', '.join(event_type.triggers) or '(none)'}")
        _say(f"  spans: {event_type.spans}")
        width = max((len(role.name) for role in event_type.roles), default=0)
        for role, ask in product(event_type.roles, strategies.values()):
            question = ask(event_type, role)
            if manifest.network.get("in_trigger"):
                question = with_trigger(question, "<trigger>")
            _say(f"    {role.name:<{width}}  {question}")


@command.command()
@click.argument("schema")
@questions_option
def check(schema: str, questions: str | None) -> None:
    """Explain what is wrong with a schema: file, line and remedy."""
    from eeqa.schemas.advice import advise
    from eeqa.schemas.files import apply_questions, load_schema

    checked = load_schema(schema)
    if questions is not None:
        checked = apply_questions(checked, questions)
    notes = list(advise(checked))
    for note in notes[:MOST_NOTES]:
        _say(f"Note: {note}", err=True)
    if notes[MOST_NOTES:]:
        _say(f"... and {_count(len(notes) - MOST_NOTES, 'more note')}.", err=True)
    roles = sum(len(event_type.roles) for event_type in checked.types.values())
    _say(f"{schema} is valid: {_count(len(checked.types), 'event type')}, {_count(roles, 'role')}.")


@command.command()
@click.argument("labelled", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A new file. Default: standard output.")
@click.option("--name", help="The schema's name. Default: the output's, or the first input's.")
@click.option("--encoding", default="utf-8-sig", help="The inputs' encoding. Default: UTF-8.")
def draft(labelled: tuple[Path, ...], output: Path | None, name: str | None, encoding: str) -> None:
    """Write a schema from labelled files, to edit."""
    from eeqa.formats import ReadOptions, read_labelled
    from eeqa.schemas.drafting import draft_schema
    from eeqa.schemas.files import parse_schema, schema_to_toml

    documents = (each for path in labelled for each in read_labelled(path, ReadOptions(encoding=encoding)))
    text = "# Drafted from labels. The descriptions, questions and kinds are guesses: reword them.\n"
    text += schema_to_toml(draft_schema(documents, name or (output or labelled[0]).stem))
    data = text.encode("utf-8", "replace")
    if output is None or output == Path("-"):
        click.echo(data, nl=False)
    else:
        try:
            with output.open("xb") as file:  # an existing schema holds someone's edits
                file.write(data)
        except OSError as error:
            raise EeqaError(f"Cannot write {output}: {error.strerror}. Choose another output.") from error
    try:
        parse_schema(text, allow_paths=False)
    except EeqaError as error:
        raise EeqaError(f"The draft was written, but needs editing before use.\n{error}") from error


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _say(text: str, *, err: bool = False) -> None:
    from eeqa.formats.terminal import printable

    click.echo(printable(text), err=err)
