"""SPARQL 1.1's operations, applied one after another to pending changes."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyoxigraph as ox

from likewise.kb.blanks import named_blanks
from likewise.kb.dataset import DEFAULT_GRAPH, LEARNED_GRAPH
from likewise.kb.errors import LikewiseError
from likewise.kb.names import digest
from likewise.kb.patterns import Statements
from likewise.kb.sparql import Functions, solved
from likewise.kb.sparql_text.operations import GraphOperation, Modification, operations, run_together
from likewise.kb.sparql_text.tokens import Text
from likewise.kb.store import in_graph
from likewise.kb.terms import Quad, node
from likewise.kb.updating import reach
from likewise.kb.updating.pending import INFERRED, Pending
from likewise.ontologies.vocabulary import TYPE

_SOLUTIONS_AT_ONCE = 10_000


class Update:
    """One checked update, which `run` applies to `pending`."""

    def __init__(self, sparql: str, prefixes: dict[str, str], functions: Functions, pending: Pending) -> None:
        self._sparql, self._prefixes, self._functions, self._pending = sparql, prefixes, functions, pending
        self._dropped: set[Any] = set()

    def run(self) -> None:
        for number, operation in enumerate(operations(Text(self._sparql, self._prefixes))):
            if isinstance(operation, GraphOperation):
                self._manage(operation)
            else:
                self._modify(operation, digest(self._pending.dataset.state, self._sparql, number))

    def _graph(self, prologue: str, spelling: str) -> Any:
        if spelling == "DEFAULT":
            return DEFAULT_GRAPH
        try:
            found: Any = ox.Store().query(f"{prologue} SELECT ({spelling} AS ?graph) {{}}", prefixes=self._prefixes)
        except SyntaxError:
            raise run_together() from None
        return next(found)[0]

    def _manage(self, operation: GraphOperation) -> None:
        verb, pending = operation.verb, self._pending
        if operation.graphs[0] in ("NAMED", "ALL"):
            # What is inferred follows the cases by itself.
            kept = (*INFERRED, *[DEFAULT_GRAPH] * (operation.graphs[0] == "NAMED"))
            for graph in set(pending.graphs.values()).difference(kept):
                self._clear(graph, drop=verb == "DROP")
            return
        source, *targets = (self._graph(operation.prologue, each) for each in operation.graphs)
        if targets == [source]:
            return
        if not operation.silent:
            self._require_fit(verb, source)
        if verb == "CREATE":
            self._dropped.discard(source)
            pending.add_graph(source)
        for target in targets:
            copied = list(in_graph(pending.contents(source), target))
            if verb != "ADD":
                self._clear(target, drop=True)
            for quad in copied:
                self._insert(quad)
        if verb in ("CLEAR", "DROP", "MOVE"):
            self._clear(source, drop=verb != "CLEAR")

    def _require_fit(self, verb: str, graph: Any) -> None:
        is_known = graph in (*INFERRED, *self._pending.graphs.values()) and graph not in self._dropped
        if verb in ("CLEAR", "DROP", "MOVE") and not is_known:
            raise LikewiseError(f"Nothing was changed: there is no graph {graph}. {verb} SILENT would pass over that.")
        if verb == "CREATE" and next(self._pending.contents(graph), None) is not None:
            raise LikewiseError(f"Nothing was changed: the graph {graph} exists. CREATE SILENT would pass over that.")

    def _clear(self, graph: Any, drop: bool) -> None:
        self._pending.clear(graph)
        if drop and graph != DEFAULT_GRAPH:
            self._dropped.add(graph)

    def _insert(self, quad: Quad, is_copied: bool = False) -> None:
        self._dropped.discard(quad.graph_name)
        self._pending.insert(quad, is_copied)

    def _modify(self, operation: Modification, origin: str) -> None:
        """Delete and then insert. `origin` tells its new blank nodes from all others."""
        templates = Text(f"{operation.prologue} {operation.delete} {operation.insert}", self._prefixes)
        variables = " ".join(sorted({f"?{each.text[1:]}" for each in templates.tokens if each.kind == "variable"}))
        variables = variables or "?unused"
        where = Text(f"{operation.prologue} SELECT {variables} WHERE {operation.where}", self._prefixes)
        solutions = _spelt(self._solutions(operation, where, templates), origin) if operation.where else []
        deleted, inserted = (
            self._instances(operation, template, variables, solutions)
            for template in (operation.delete, operation.insert)
        )
        names_graphs = operation.within or operation.using or operation.using_named or where.has("GRAPH")
        on_union = bool(operation.where) and not names_graphs
        # What is deleted from the union and put back stays in the graphs where it is.
        again = {
            q for q in deleted & inserted if on_union and q.graph_name == DEFAULT_GRAPH and self._pending.is_stated(q)
        }
        for quad in deleted - again:
            self._pending.delete(quad, on_union)
        template = Text(f"{operation.prologue} {operation.insert}", self._prefixes)
        copies = bool(operation.where) and reach.copies_statements(template)
        for quad in named_blanks(sorted(inserted - again, key=str), origin):
            self._insert(quad, copies)

    def _solutions(self, operation: Modification, where: Text, templates: Text) -> list[tuple[Any, ...]]:
        """Match a pattern in the store itself, or else in a copy of just the statements that it could match."""
        pending, has_using = self._pending, bool(operation.using or operation.using_named)
        default, named = (
            [self._graph(operation.prologue, each) for each in spelt]
            for spelt in (operation.using if has_using else filter(None, [operation.within]), operation.using_named)
        )
        sees_union = not (has_using or operation.within)
        stated = Statements.stated(pending.dataset)
        pending.see_inferred(
            LEARNED_GRAPH in (*default, *named) or reach.reads_learned(where, templates, stated, sees_union)
        )
        graphs, shapes, store = pending.graphs, reach.shapes_in(where), pending.dataset.store.quads
        if pending.touches(shapes) or (where.has("GRAPH") and not _has_own_names(graphs)):
            store, graphs = ox.Store(), {own: own for own in pending.graphs.values()}
            for shape in shapes:
                store.extend(pending.matching(shape))
            for graph in graphs:
                store.add_graph(graph)
        return list(
            solved(
                store,
                where,
                [stored for stored, own in graphs.items() if sees_union or own in default],
                [stored for stored, own in graphs.items() if own != DEFAULT_GRAPH and (own in named or not has_using)],
                {},
                self._functions,
                lambda rows: [tuple(row) for row in rows],
            )
        )

    def _instances(self, operation: Modification, template: str, variables: str, solutions: list[str]) -> set[Quad]:
        """Return the statements that a template gives. Oxigraph makes them, and so spells values as the store does."""
        made, rest = ox.Store(), iter(solutions)
        if template and not operation.where:
            made.update(f"{operation.prologue} INSERT DATA {template}", prefixes=self._prefixes)
        elif template:
            start = f"{operation.prologue} {operation.within and 'WITH'} {operation.within} INSERT {template}"
            while rows := " ".join(islice(rest, _SOLUTIONS_AT_ONCE)):
                made.update(f"{start} WHERE {{ VALUES ({variables}) {{ {rows} }} }}", prefixes=self._prefixes)
        return set(made)


def _has_own_names(graphs: dict[Any, Any]) -> bool:
    return all(stored == own for stored, own in graphs.items() if own != DEFAULT_GRAPH)


def _spelt(solutions: list[tuple[Any, ...]], origin: str) -> list[str]:
    """Spell solutions as rows of VALUES, in which a blank node that BNODE has made needs its IRI."""
    terms = list(dict.fromkeys(term for row in solutions for term in row if type(term) in (ox.BlankNode, ox.Triple)))
    holders: Iterator[Any] = named_blanks((Quad(node(TYPE), node(TYPE), term) for term in terms), digest(origin))
    named = {term: holder.object for term, holder in zip(terms, holders, strict=True)}

    def spelling(term: Any) -> str:
        term = named.get(term, term) if named else term
        return "UNDEF" if term is None else f"<<( {term} )>>" if type(term) is ox.Triple else str(term)

    return [f"({' '.join(map(spelling, row))})" for row in solutions]
