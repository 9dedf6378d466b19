"""Declarative memory: learning chunks, and requests that retrieve or blend them."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from likewise.kb.errors import LikewiseError, checked, unknown_name
from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.reuse.blending import boltzmann
from likewise.reasoner.strategies.blending import activation
from likewise.reasoner.strategies.blending.activation import Formula
from likewise.reasoner.strategies.blending.chunks import ABSENT, Chunks, filled
from likewise.reasoner.strategies.blending.recall import Recall
from likewise.reasoner.strategies.blending.similarity import Pairs, Similarity, similarities
from likewise.reasoner.strategies.blending.values import Average, Held, Kind, Mixture, kind_for

Mode = Literal["always", "off", "on failure"]
Credit = Literal["none", "best", "shares"]

MOST_TRIALS = 10_000_000
_CELLS = 1_000_000


class _Candidates(NamedTuple):
    """The chunks that match a request, with the terms of their activation."""

    chunks: Ints
    held: dict[str, Held]
    base: Floats
    spreading: Floats
    mismatch: Floats


class _Trials(NamedTuple):
    """One row for each trial. `values` has each slot's value, whether or not the trial `failed`."""

    noise: Floats
    activations: Floats
    weights: Floats
    blends: dict[str, Mixture]
    values: dict[str, list[Any]]
    blended: Mask
    confidence: Floats
    failed: Mask


@dataclass(eq=False, kw_only=True)
class Memory:
    """ACT-R's declarative memory, with blending. docs/memory.md describes each parameter.

    >>> from likewise.reasoner.strategies.blending import Linear
    >>> memory = Memory(noise=0, temperature=0.5**0.5, mismatch=10, similarities={"sound": Linear(45)})
    >>> memory.learn({"sound": 1, "rating": 1})
    >>> memory.learn({"sound": 9, "rating": 9})
    >>> memory.advance()
    >>> round(memory.request("rating", {"sound": 3}).value, 4)
    2.7718
    """

    decay: float | None = 0.5
    optimized_learning: bool = False
    spreading: float = 0.0
    association: float = 2.0
    mismatch: float | None = None
    similarities: Mapping[str, Similarity] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    noise: float = 0.25
    temperature: float | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    formula: Formula = "M0"
    threshold: float | None = None
    cutoff: float | None = None
    latency_factor: float = 1.0
    mode: Mode = "always"
    credit: Credit = "none"
    on_request: Callable[[dict[str, Hashable]], object] | None = None
    on_candidates: Callable[[list[dict[str, Hashable]]], object] | None = None
    on_result: Callable[[Recall], object] | None = None
    seed: int = 0
    now: float = 0.0

    def __post_init__(self) -> None:
        self._check()
        self._chunks = Chunks()
        self._generator = np.random.default_rng(checked("seed", self.seed, least=0, whole=True))

    def _check(self) -> None:
        """Parameters may be changed between requests."""
        for name in ("decay", "spreading", "mismatch", "noise", "latency_factor"):
            checked(name, getattr(self, name) or 0, least=0)
        for name in ("association", "threshold", "cutoff", "now"):
            checked(name, getattr(self, name) or 0)
        for slot, weight in self.weights.items():
            checked(f'weight of "{slot}"', weight, least=0)
        for name, choices in (("mode", Mode), ("formula", Formula), ("credit", Credit)):
            if getattr(self, name) not in get_args(choices):
                raise unknown_name(name, getattr(self, name), get_args(choices))
        if self.optimized_learning and (self.decay or 0) >= 1:
            raise LikewiseError(f"The decay is {self.decay}. Optimized learning needs a decay below 1.")
        activation.temperature_for(self.noise, self.temperature)

    def __len__(self) -> int:
        return len(self._chunks.contents)

    def advance(self, time: float = 1) -> None:
        """Move the memory's clock forward."""
        self.now += checked("time to advance by", time, least=0)

    def learn(self, slots: Mapping[str, Any], time: float | None = None, base: float | None = None) -> None:
        """Store a chunk, given as a mapping of slots to values, as met now or at `time`.

        If an equal chunk is already there, it is strengthened. `base` is added to the chunk's base level.
        """
        when, bias = self.now if time is None else checked("time", time), checked("base level", base or 0)
        chunk = self._chunks.find_or_add(filled(slots))
        self._chunks.meet(chunk, when)
        if base is not None:
            self._chunks.biases[chunk] = bias

    def request(
        self, outcome: str | Sequence[str], probe: Mapping[str, Any] | None = None, goal: Iterable[Hashable] = ()
    ) -> Recall:
        """Ask for one or more `outcome` slots of chunks like `probe`. Activation spreads from the `goal`'s values."""
        wanted = filled(probe or {})
        if self.on_request:
            self.on_request(dict(wanted))
        candidates = self._candidates(outcome, wanted, goal)
        if self.on_candidates:
            self.on_candidates([dict(self._chunks.contents[at]) for at in candidates.chunks.tolist()])
        recall = self._recall(candidates) if len(candidates.chunks) else Recall({}, latency=self._latency(None))
        if self.on_result:
            self.on_result(recall)
        return recall

    def simulate(
        self, outcome: str, probe: Mapping[str, Any] | None = None, goal: Iterable[Hashable] = (), trials: int = 1000
    ) -> list[Any]:
        """Return one request's answers under fresh noise, None for a failure. Nothing is observed or credited."""
        trials = checked("number of trials", trials, 1, MOST_TRIALS, whole=True)
        candidates, answers = self._candidates(outcome, filled(probe or {}), goal), list[Any]()
        if not len(candidates.chunks):
            return [None] * trials
        step = max(1, _CELLS // max(100, len(candidates.chunks)))
        for start in range(0, trials, step):
            tried = self._tried(candidates, min(step, trials - start))
            answers += (
                None if failed else each for failed, each in zip(tried.failed, tried.values[outcome], strict=True)
            )
        return answers

    def _candidates(
        self, outcome: str | Sequence[str], probe: Mapping[str, Hashable], goal: Iterable[Hashable]
    ) -> _Candidates:
        self._check()
        chunks, outcomes = self._chunks, [outcome] if isinstance(outcome, str) else list(outcome)
        if not outcomes:
            raise LikewiseError("The request names no outcome slot. Name the slot to blend.")
        columns = {slot: chunks.column(slot) for slot in (*outcomes, *probe)}
        fitting = np.all([codes != ABSENT for codes, _ in columns.values()], axis=0)
        mismatch = np.zeros(len(self))
        for slot, value in probe.items():
            codes, values = columns[slot]
            if self.mismatch is None or slot not in self.similarities:
                fitting &= chunks.holding(value, slot)
            elif values.each:
                unlike = 1 - similarities(self.similarities[slot], value, values)
                mismatch += self.mismatch * self.weights.get(slot, 1) * unlike[codes]
        sources = [goal] if isinstance(goal, str) else goal.values() if isinstance(goal, Mapping) else goal
        holders = [chunks.holding(value) for value in sources] if self.spreading else []
        spread = np.zeros(len(self)) + activation.spreading(holders, self.spreading, self.association)
        held = {
            slot: Held(columns[slot][0][fitting], columns[slot][1], self.similarities.get(slot)) for slot in outcomes
        }
        return _Candidates(np.flatnonzero(fitting), held, self._base(fitting), spread[fitting], mismatch[fitting])

    def _base(self, chunks: Mask) -> Floats:
        biases = np.array(self._chunks.biases)[chunks]
        if self.decay is None or not chunks.any():
            return biases
        owners, times, credits = self._chunks.meetings(chunks)
        if times.max() >= self.now:
            raise LikewiseError(
                f"A chunk was met at time {times.max():g}, and it is now {self.now:g}. Call advance() before a request."
            )
        ages = self.now - times
        levels: Floats = biases + activation.base_levels(owners, ages, credits, self.decay, self.optimized_learning)
        return levels

    @property
    def _least_retrieved(self) -> float:
        return max((each for each in (self.threshold, self.cutoff) if each is not None), default=-np.inf)

    def _tried(self, candidates: _Candidates, count: int) -> _Trials:
        shape = count, len(candidates.chunks)
        noise = self._generator.logistic(0, self.noise, shape) if self.noise else np.zeros(shape)
        activations = candidates.base + candidates.spreading - candidates.mismatch + noise
        best, highest = activations.argmax(axis=1), activations.max(axis=1)
        retrievable = highest >= self._least_retrieved
        blended = {"always": np.ones(count, bool), "off": np.zeros(count, bool), "on failure": ~retrievable}[self.mode]

        # A blend after a failure is a guess, and is put to neither threshold.
        threshold, cutoff = (
            -np.inf if each is None or self.mode != "always" else each for each in (self.threshold, self.cutoff)
        )
        emptied = highest < cutoff
        heard = np.where((activations < cutoff) & ~emptied[:, None], -np.inf, activations)
        weights = boltzmann(heard / activation.temperature_for(self.noise, self.temperature))
        blends, values, confidence = {}, {}, np.full(count, np.inf)
        for slot, held in candidates.held.items():
            values[slot] = [held.values.each[code] for code in held.codes[best].tolist()]
            if blended.any():
                kind = self.kinds.get(slot) or kind_for(held)
                blends[slot] = kind.blend(weights, held)
                values[slot] = [
                    pair[way] for *pair, way in zip(values[slot], blends[slot].values, blended.tolist(), strict=True)
                ]
                agreement = self._agreement(kind, held, blends[slot].values)
                confidence = np.minimum(
                    confidence, activation.blend_activation(self.formula, heard, weights, agreement)
                )
        confidence = np.where(blended, confidence, highest)
        failed = emptied | (confidence < threshold) | (~blended & ~retrievable)
        weights = np.where(blended[:, None], weights * ~emptied[:, None], np.arange(shape[1]) == best[:, None])
        return _Trials(noise, activations, weights, blends, values, blended, confidence, failed)

    def _agreement(self, kind: Kind, held: Held, answers: Sequence[Any]) -> Floats | float:
        if self.formula == "M0":
            return 1.0
        if held.similarity is None and isinstance(kind, Average):
            raise LikewiseError(f'{self.formula} needs a similarity for the slot "{held.values.slot}". Give it one.')
        found = {each: similarities(held.similarity or Pairs(), each, held.values)[held.codes] for each in set(answers)}
        return np.array([found[each] for each in answers])

    def _latency(self, confidence: float | None) -> float | None:
        if confidence is None and not np.isfinite(self._least_retrieved):
            return None
        exponent = -(self._least_retrieved if confidence is None else confidence)
        return self.latency_factor * float(np.exp(min(exponent, 700)))

    def _recall(self, candidates: _Candidates) -> Recall:
        tried = self._tried(candidates, 1)
        failed, confidence, weights = bool(tried.failed[0]), float(tried.confidence[0]), tried.weights[0]
        if not failed and self.credit != "none":
            credits = weights if self.credit == "shares" else np.arange(len(weights)) == tried.activations.argmax()
            for at in np.flatnonzero(credits).tolist():
                self._chunks.meet(int(candidates.chunks[at]), self.now, float(credits[at]))
        terms = {name: getattr(candidates, name) for name in ("base", "spreading", "mismatch")}
        return Recall(
            {} if failed else {slot: values[0] for slot, values in tried.values.items()},
            bool(tried.blended[0]),
            confidence if weights.any() else None,
            self._latency(None if failed else confidence),
            {
                slot: dict(zip(blend.options, blend.errors[0].tolist(), strict=True))
                for slot, blend in tried.blends.items()
                if blend.options and weights.any()
            },
            self._chunks.contents,
            candidates.chunks,
            terms | {"noise": tried.noise[0], "activation": tried.activations[0], "probability": weights},
        )
