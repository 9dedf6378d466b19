"""The `serve` command."""

import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from likewise.cli.output import say, warn
from likewise.cli.sources import Source, with_source
from likewise.kb.display import printable
from likewise.kb.errors import LikewiseError
from likewise.kb.folder.upkeep import backup
from likewise.kb.read.endpoint import is_endpoint
from likewise.knowledge_base import KnowledgeBase
from likewise.reasoner.prolog.rules import RuleFile

if TYPE_CHECKING:
    from likewise.web import sources

# The seconds that requests have to finish, once the server is told to stop.
_GRACE = 5


@with_source
def serve(
    source: Source,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="Any but a loopback address needs --token.")] = "127.0.0.1",
    token: Annotated[str | None, typer.Option(envvar="LIKEWISE_TOKEN", help="What clients must present.")] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Let users change the knowledge-base folder, which is made if need be.")
    ] = False,
    rules: Annotated[str | None, typer.Option(metavar="FILE", help="Your rules, in Prolog.")] = None,
    query_seconds: Annotated[float, typer.Option(min=0.1, help="How long a SPARQL query may run.")] = 10,
    workers: Annotated[int, typer.Option(min=2, max=32, help="How many requests are worked on at once.")] = 6,
    homes: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Without a source, where each user's libraries are kept.")
    ] = None,
) -> None:
    """Open the workbench, with a JSON API and a SPARQL endpoint. Without a source, users choose a file there."""
    try:
        from likewise.web.workers import start_loading

        start_loading()
        import uvicorn
        from platformdirs import user_data_path

        from likewise.web.app import application
        from likewise.web.bench import Bench
        from likewise.web.guard import HEAD_BYTES, is_loopback
        from likewise.web.signing_in import SHORTEST_TOKEN, Token
    except ImportError:
        raise LikewiseError(
            'The workbench needs the web extra. In the checkout, run: pip install -e ".[web]"'
        ) from None
    if token is not None:
        Token(token)  # An unusable token is refused before the source is read.
    elif not is_loopback(host):
        raise LikewiseError(
            f"Serving on {host} needs a --token, or LIKEWISE_TOKEN, of {SHORTEST_TOKEN} characters or more."
        )
    # The server passes on the signal that stops it, and the copies of users' files must still be removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    with tempfile.TemporaryDirectory(prefix="likewise-") as scratch:
        served, library = _served(source, rules, write, Path(scratch))
        homes = (homes or user_data_path("likewise") / "homes").absolute()
        bench = Bench(served, homes, Path(scratch), library, workers, query_seconds)
        listener = _listening(host, port)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        say(f"Likewise is at {address} (Ctrl-C stops it)")
        if served is None:
            say(printable(f"Libraries that you keep are stored under {homes}."))
        config = uvicorn.Config(
            application(bench, token),
            log_level="warning",
            proxy_headers=False,
            timeout_graceful_shutdown=_GRACE,
            h11_max_incomplete_event_size=HEAD_BYTES,
        )
        uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise LikewiseError(f"{host} port {port} cannot be used: {error.strerror}. Choose another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _served(
    source: Source, rules: str | None, write: bool, scratch: Path
) -> tuple["sources.Source | None", str | None]:
    """Check a source, and return it as workers open it, with the library that is named.

    Unless it is to be written to, they open a copy, so that one that starts next week has the same cases.
    """
    from likewise.web.sources import Folder, Reading

    name, path = source.source, Path(source.source)
    if not (name or rules or write):
        return None, None
    if write and name and not (path.exists() or path.suffix or ":" in name):
        KnowledgeBase(path).close()
        warn([f"There was no folder {name}, so it is now an empty knowledge base."])
    if is_endpoint(name) and not write:
        kb = source.load_into(KnowledgeBase(scratch / (urlsplit(name).hostname or "endpoint")))
    else:
        kb = source.open(to_change=write)
    with kb:
        kb.use_rules(rules).check_rules()
        library, folder = None if source.library is None else kb.catalogue[source.library].name, kb.store.folder
    given = RuleFile.at(Path(rules)) if rules else None

    def copied(file: str) -> str:
        """An example, or an ontology that is shipped, has only a name."""
        return shutil.copy(file, tempfile.mkdtemp(dir=scratch)) if Path(file).is_file() else file

    if folder is None:
        ontology = tuple(map(copied, source.ontology or ()))
        return Reading(copied(name), source.read_options, ontology, given, library), library
    if not write and path.is_dir():
        backup(path, folder := scratch / path.resolve().name)
    return Folder(str(folder.resolve()), given, write), library
