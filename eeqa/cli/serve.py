"""eeqa serve"""

from contextlib import suppress
from typing import Any

import click

from eeqa.cli.options import extractor_options
from eeqa.errors import needs_extra


@click.command("serve")
@click.option("--host", default="127.0.0.1", help="The address to listen on. Default: 127.0.0.1.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="Default: 8000. 0 takes a free one."
)
@click.option(
    "--queue",
    type=click.IntRange(1),
    default=256,
    help="Answer 503 while this many requests wait. Default: 256.",
)
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Answer to this name too, as behind a proxy."
)
@extractor_options
def command(host: str, port: int, queue: int, allow_host: tuple[str, ...], **options: Any) -> None:
    """Serve extraction over HTTP, with a page to try it on."""
    with needs_extra("serve", "eeqa serve"):
        from eeqa.web import server
    from eeqa.loading import load

    with server.listen(host, port) as listener:
        extractor = load(**options)
        extractor("Acme hired Ann.")  # a damaged model fails now, and the first request is not slow
        service = server.build(extractor, listener, queue=queue, names=allow_host)
        click.echo(f"Serving on {server.url(listener)} (Ctrl-C stops it)", err=True)
        if not server.is_private(listener):
            click.echo("There is no login: anyone who can reach this address can use it.", err=True)
        with suppress(KeyboardInterrupt):
            service.run([listener])
