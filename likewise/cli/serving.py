"""The `serve` command."""

import socket
from pathlib import Path
from typing import Annotated

import typer

from likewise.cli.output import say
from likewise.cli.sources import Source, with_source
from likewise.kb.errors import LikewiseError

# The seconds that requests have to finish, once the server is told to stop.
_GRACE = 5


@with_source
def serve(
    source: Source,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="Any but a loopback address needs --token.")] = "127.0.0.1",
    token: Annotated[str | None, typer.Option(envvar="LIKEWISE_TOKEN", help="What clients must present.")] = None,
    write: Annotated[bool, typer.Option("--write", help="Let users change the knowledge-base folder.")] = False,
    rules: Annotated[str | None, typer.Option(metavar="FILE", help="Your rules, in Prolog.")] = None,
    query_seconds: Annotated[float, typer.Option(min=0.1, help="How long a SPARQL query may run.")] = 10,
) -> None:
    """Open the workbench, with a JSON API and a SPARQL endpoint. Without a source, users choose a file there."""
    try:
        import uvicorn

        from likewise.web.app import application
        from likewise.web.bench import Bench
        from likewise.web.guard import HEAD_BYTES, is_loopback
        from likewise.web.signing_in import SHORTEST_TOKEN, Token
    except ImportError:
        raise LikewiseError('The workbench needs the web extra. In the checkout, run: pip install ".[web]"') from None
    if token is not None:
        Token(token)  # An unusable token is refused before the source is read.
    elif not is_loopback(host):
        raise LikewiseError(
            f"Serving on {host} needs a --token, or LIKEWISE_TOKEN, of {SHORTEST_TOKEN} characters or more."
        )
    kb = source.open(to_change=write) if source.source or rules or write else None
    if kb and not write and kb.store.folder:
        with kb as stored:
            kb = stored.copy()
    library = kb.catalogue[source.library].name if kb and source.library is not None else None
    title = Path(source.source).name.removeprefix("example:")
    if kb:
        kb.use_rules(rules).check_rules()
    bench = Bench(kb, title, write, query_seconds, library)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise LikewiseError(f"{host} port {port} cannot be used: {error.strerror}. Choose another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    say(f"Likewise is at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/ (Ctrl-C stops it)")
    config = uvicorn.Config(
        application(bench, token),
        log_level="warning",
        proxy_headers=False,
        timeout_graceful_shutdown=_GRACE,
        h11_max_incomplete_event_size=HEAD_BYTES,
    )
    uvicorn.Server(config).run([listener])
