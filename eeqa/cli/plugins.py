"""eeqa plugins"""

import json

import click


@click.command("plugins")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(as_json: bool) -> None:
    """List the installed plugins, what each offers, and any problems."""
    from eeqa import registry
    from eeqa.formats.terminal import printable

    plugins = registry.plugins()
    if as_json:
        records = [
            vars(plugin) | {"offers": {kind: sorted(items) for kind, items in plugin.offers.items() if items}}
            for plugin in plugins
        ]
        click.echo(json.dumps(records, indent=1))
        return
    for plugin in plugins:
        click.secho(printable(f"{plugin.name} ({plugin.origin})"), bold=True)
        for kind, items in plugin.offers.items():
            if items:
                click.echo(printable(f"  {kind.replace('_', ' ')}: {', '.join(sorted(items))}"))
        for problem in plugin.problems:
            click.secho(printable(f"  problem: {problem}"), fg="red")
