"""scikit-learn estimators. They take DataFrames with text columns and gaps as they are."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    OneToOneFeatureMixin,
    RegressorMixin,
    TransformerMixin,
    is_regressor,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    _check_sample_weight,
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from likewise.kb.authored import Authored
from likewise.kb.display import counted
from likewise.kb.errors import LikewiseError, checked, unknown_name
from likewise.kb.library import Library
from likewise.kb.names import data_iri, folded
from likewise.kb.read.frames import arrow_of, as_pandas
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sheets import Sheet
from likewise.kb.read.tables import read_table, read_targets
from likewise.kb.table import Attribute, Column, Floats, Ints, Table
from likewise.kb.terms import iso_date
from likewise.reasoner.assess.batches import can_sift
from likewise.reasoner.assess.voting import vote
from likewise.reasoner.batch.batch import Batch, Predictions
from likewise.reasoner.carve.carver import Carver
from likewise.reasoner.carve.partitions import k_means
from likewise.reasoner.carve.stretches import with_levels_as_numbers
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.learn.default import DEFAULT
from likewise.reasoner.learn.strategy import Learner
from likewise.reasoner.learn.training import FEWEST_CASES, TrainingSet
from likewise.reasoner.learn.vetting import set_aside_cautions, vetted
from likewise.reasoner.model.model import Model
from likewise.reasoner.model.zeros import ZeroModel
from likewise.reasoner.pipeline import estimate
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import CaseName
from likewise.reasoner.proof.findings import Distribution
from likewise.reasoner.proof.wording import KEEP, worded
from likewise.reasoner.question import Question, Target
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.retrieve.screen import Screen
from likewise.reasoner.retrieve.sieve import Sieve
from likewise.reasoner.similarity.partition import Partition
from likewise.reasoner.strategies import strategy_named
from likewise.reasoner.vet.limits import is_count
from likewise.warning import issue


class _ReadsTables(BaseEstimator):  # type: ignore[misc]
    """An estimator that reads its X as any other table is read."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _sheet(self, X: Any, fitting: bool) -> Sheet:
        X = X if (table := arrow_of(X)) is None else as_pandas(table)
        if not isinstance(X, pd.DataFrame):
            # NumPy would give a list's cells one type, which depends on the rows beside them.
            mixed = isinstance(X, list) and any(isinstance(each, str | bool) for each in np.array(X, object).flat)
            X = check_array(np.array(X, object) if mixed else X, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=fitting, skip_check_array=True)
        frame = X.reset_index(drop=True) if isinstance(X, pd.DataFrame) else pd.DataFrame(X, copy=False)
        named = all(isinstance(name, str) for name in frame.columns)
        return Sheet.of_frame(frame if named else frame.set_axis([f"x{at}" for at in range(frame.shape[1])], axis=1))

    def _learn_columns(self, X: Any) -> Table:
        sheet = self._sheet(X, fitting=True)
        if len(sheet.frame) < FEWEST_CASES:
            raise LikewiseError(f"Too few cases: n_samples={len(sheet.frame)}, and at least {FEWEST_CASES} are needed.")
        table = read_table(sheet, ReadOptions(), Table(0))
        # New cases are read by a column's labels, and by the range of its values.
        self.columns_ = tuple(column.take(_extremes(column)) for column in table)
        self.authored_ = Authored().with_ratings_of(table) if is_regressor(self) else Authored()
        self.carver_ = Carver(Library(table=table))
        ranked = self.authored_.enriched(with_levels_as_numbers(self.carver_, table))
        return Table(table.size, tuple(sorted(ranked, key=lambda column: folded(column.attribute.name))))

    def _outcomes(self, table: Table, y: Any, dtype: type | None, each: str) -> Any:
        if y is None:
            raise LikewiseError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        try:
            values = column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)
            check_consistent_length(values, np.empty(table.size))
        except ValueError as error:
            raise LikewiseError(f"y must hold one {each} for each row of X: {error}") from None
        return values

    def read(self, X: Any) -> Table:
        """Return new cases as the fitted columns were read. No row's reading depends on the others."""
        check_is_fitted(self)
        sheet = self._sheet(X, fitting=False)
        known = dict(zip(sheet.frame.columns, self.columns_, strict=True))
        return self.authored_.enriched(with_levels_as_numbers(self.carver_, read_targets(sheet, known, ReadOptions())))


def _extremes(column: Column) -> Ints:
    """Return the rows of a column's three least and three greatest values."""
    rows = np.argsort(column.values)[: column.known.sum()]
    return rows if len(rows) <= 6 else np.r_[rows[:3], rows[-3:]]


class _Fitted(CaseBase):
    """A case base with no library behind it: only one model, and the names of its rows."""

    def __init__(self, model: Model, names: Any, cautions: tuple[Term, ...], kin: Ints) -> None:
        super().__init__(Library())
        self._model, self._names, values = model, names, model.known.values
        self._cautions, self._kin_of = cautions, kin
        self._distribution = Distribution(values, Partition.of(values, k_means))

    def name(self, row: int) -> CaseName:
        return CaseName(str(self._names[row]), str(self._names[row]))

    def model(self, question: Question) -> Model:
        return self._model

    def probe(self, question: Question, model: Model) -> Probe:
        """A target's `own` is here the number of its kin."""
        target = question.target
        screen = Screen(own=frozenset(np.flatnonzero(self._kin_of == int(target.own or -1)).tolist()))
        return Probe(
            target.values, question.level, self.name, self._distribution, screen=screen, cautions=self._cautions
        )

    def screen(self, question: Question) -> Screen:
        return self.probe(question, self._model).screen


def _ids_in(X: Any) -> Any:
    """Return the rows' ids: the index of a frame, if it has a name or is not numeric."""
    labelled = isinstance(X, pd.DataFrame) and (any(X.index.names) or not pd.api.types.is_numeric_dtype(X.index))
    return X.index.to_flat_index().map(str).to_numpy() if labelled else None


class AnalogicalRegressor(RegressorMixin, _ReadsTables):  # type: ignore[misc]
    """A scikit-learn regressor whose predictions are weighted means of adjusted known cases.

    If a DataFrame's index has a name or is text, it gives the rows ids. A fitted row is never an analog of a new row
    with the same id.

    Parameters
    ----------
    analogs : int, optional
        How many known cases each prediction rests on. Each strategy has its own number, and the default's is 6.
    strategy : str, default="default"
        The theory to estimate by; see docs/strategies.md.
    scheduler : str, optional
        The address of a Dask scheduler on which to predict.
    settings : dict, optional
        The settings of the strategy.
    keep_all : bool, default=False
        Whether to learn even from values that look nominal or absurd.

    Examples
    --------
    >>> X = pd.DataFrame({"area": [50, 60, 80, 100, 120, 150], "town": list("ABABAB")})
    >>> model = AnalogicalRegressor().fit(X, 2.0 * X["area"])
    >>> model.predict(pd.DataFrame({"area": [90], "town": ["A"]})).round(-1)
    array([180.])
    """

    def __init__(
        self,
        analogs: int | None = None,
        strategy: str = "default",
        scheduler: str | None = None,
        settings: Mapping[str, Any] | None = None,
        keep_all: bool = False,
    ) -> None:
        self.analogs = analogs
        self.strategy = strategy
        self.scheduler = scheduler
        self.settings = settings
        self.keep_all = keep_all

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the rows. One of weight 2 counts as if it were there twice, and one of weight 0 not at all."""
        table, name = self._learn_columns(X), str(getattr(y, "name", None) or "y")
        quantity = Column(Attribute(name, "quantity", data_iri(name)), self._outcomes(table, y, float, "finite number"))
        self.strategy_ = strategy_named(self.strategy, self.settings or {})
        weights = _check_sample_weight(sample_weight, quantity.values, dtype=np.float64, ensure_non_negative=True)
        if len(np.unique(weights[weights > 0])) > 1 and self.strategy_.name == "proportions":
            raise LikewiseError("In a proportion all cases count alike. Give no sample_weight, or only 0 and 1.")
        ids = _ids_in(X)
        self.case_names_ = ids if ids is not None and X.index.is_unique else np.arange(1, table.size + 1)
        training = vetted(TrainingSet.of(table, quantity, weights).take(np.flatnonzero(weights)), trusted=self.keep_all)
        # A date is no id: the cases of one day are not one thing.
        ids = None if ids is None or isinstance(X.index, pd.DatetimeIndex | pd.PeriodIndex) else ids
        self.kin_ = training.kin(table.size, None if ids is None else pd.factorize(ids)[0].astype(float))
        self.kin_by_id_ = {} if ids is None else dict(zip(ids, self.kin_.tolist(), strict=True))
        self.model_ = Learner(training.take(np.flatnonzero(training.quantity.known)), self.analogs).model(
            self.strategy_
        )
        aside = {**training.set_aside, **dict.fromkeys(self.model_.known.strays, "stray")}
        self.cautions_ = tuple(set_aside_cautions(quantity, aside, lambda row: str(self.case_names_[row])))
        issue([worded(each).replace(KEEP, "give keep_all=True") for each in self.cautions_])
        return self

    def _own(self, X: Any, size: int) -> Ints:
        """Return, for each row, the number of the fitted rows that have its id; or -1."""
        ids = _ids_in(X) if self.kin_by_id_ else None
        return np.full(size, -1) if ids is None else np.array([self.kin_by_id_.get(each, -1) for each in ids], np.intp)

    def _predictions(self, X: Any, level: float = 0.9) -> Predictions:
        batch = Batch.of_new(self.read(X), level, self.scheduler)
        recorded = np.flatnonzero((own := self._own(X, len(batch.rows))) >= 0)
        sifted = can_sift(self.model_) or isinstance(self.model_, ZeroModel)
        found = self.model_.predict(
            replace(batch, sieve=Sieve.apart(self.kin_, own)) if len(recorded) and sifted else batch
        )
        for row, each in (
            zip(recorded, self.explain(X.iloc[recorded], level), strict=True) if len(recorded) and not sifted else ()
        ):
            found.value[row], found.low[row], found.high[row] = each.value, each.low, each.high
        if rows := [at for at, each in enumerate(found.cautions) if each and each[-1].name == "cannot_answer"]:
            first = worded(found.cautions[rows[0]][-1])
            issue(
                [
                    f"For {len(rows):,} of {counted(len(batch.rows), 'row')}, "
                    f"of which the first is row {rows[0]}: {first}"
                ]
            )
        return found

    def predict(self, X: Any) -> Floats:
        """Return the estimate for each row, as an array."""
        return self._predictions(X).value

    def predict_interval(self, X: Any, level: float = 0.9) -> Floats:
        """Return the low and high end of each row's range, as an array of shape (n, 2)."""
        found = self._predictions(X, level)
        issue(list(map(worded, self.model_.record.calibration.cautions(level))))
        return np.column_stack([found.low, found.high])

    def explain(self, X: Any, level: float = 0.9) -> list[Estimate]:
        """Return an `Estimate` for each row, with the value that `predict` gives. This needs SWI-Prolog."""
        targets, cases = self.read(X), _Fitted(self.model_, self.case_names_, self.cautions_, self.kin_)
        own = enumerate(self._own(X, targets.size).tolist())
        rows = (Target(targets.take(np.array([row])), own=str(kin) if kin >= 0 else None) for row, kin in own)
        quantity = self.model_.known.quantity
        return [estimate(cases, Question(quantity, row, level, self.analogs, self.strategy_)) for row in rows]


class AnalogicalClassifier(ClassifierMixin, _ReadsTables):  # type: ignore[misc]
    """A scikit-learn classifier that works by analogical proportions.

    For a new case x, it finds triples of known cases in which a differs from b as c does from x. Each triple votes for
    the label that completes the same proportion among their labels.

    A known case keeps its own label, and a tied vote goes to the first of `classes_`.

    Parameters
    ----------
    method : {"extended", "conservative"}
        The extended classifier counts the `k` least dissimilar triples, and all that tie with them. The
        conservative one counts only exact triples, and predicts None where there are none.
    k : int, default=1
        How many triples vote, apart from ties.
    nominal : int, default=10
        A column of whole numbers with no more distinct values than this is read as categories.

    Examples
    --------
    >>> model = AnalogicalClassifier("conservative").fit([[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 0, 0]], [0, 0, 1, 1])
    >>> model.predict([[0, 1, 0], [1, 1, 1]]).tolist()
    [1, None]
    """

    def __init__(self, method: str = "extended", k: int = 1, nominal: int = 10) -> None:
        self.method = method
        self.k = k
        self.nominal = nominal

    def fit(self, X: Any, y: Any) -> Self:
        """Take the rows of `X` as the known cases, and `y` as their classes."""
        from likewise.reasoner.strategies.proportions.classifying import Voters

        if self.method not in (methods := ("extended", "conservative")):
            raise unknown_name("method", self.method, methods)
        wanted = checked("k", self.k, 1, 100_000, whole=True) if self.method == "extended" else None
        table = self._learn_columns(X)
        labels = self._outcomes(table, y, None, "label")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.voters_ = Voters.of(table, codes, wanted, checked("nominal", self.nominal, least=0, whole=True))
        return self

    def votes(self, X: Any) -> Ints:
        """Return how many triples vote for each of `classes_`, for each row."""
        targets = self.read(X)
        return self.voters_.votes(targets)

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's share of the votes; equal shares where there are none."""
        votes = self.votes(X)
        heard = np.where(votes.any(axis=1, keepdims=True), votes, 1)
        shares: Floats = heard / heard.sum(axis=1, keepdims=True)
        return shares

    def predict(self, X: Any) -> Any:
        """Return the class with the most votes for each row, or None for a row that gets no vote."""
        votes = self.votes(X)
        winners, heard = self.classes_[votes.argmax(axis=1)], votes.any(axis=1)
        return winners if heard.all() else np.where(heard, winners.astype(object), np.array(None))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy, with an abstention counted as wrong."""
        return float(np.average(self.predict(X) == column_or_1d(y), weights=sample_weight))


class AnalogicalImputer(OneToOneFeatureMixin, TransformerMixin, _ReadsTables):  # type: ignore[misc]
    """A scikit-learn imputer that fills each gap from the rows most like its own. Known cells are left as they are.

    A quantity is estimated as AnalogicalRegressor would, and a category by its analogs' votes.
    A column in which no value is known stays empty. A DataFrame comes back as a DataFrame.

    Parameters
    ----------
    analogs : int, optional
        How many known cases each filled value rests on; 6 if not given.
    """

    def __init__(self, analogs: int | None = None) -> None:
        self.analogs = analogs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Take the rows of `X` as the known cases. `y` is not used."""
        self.cases_ = self._learn_columns(X)
        # Kept as they came, so that a filled category is spelt and typed like the rest of its column.
        self.categories_ = {
            column.attribute.iri: np.array(pd.DataFrame(X).iloc[:, at], object)
            for at, column in enumerate(self.columns_)
            if not column.attribute.numeric
        }
        self.models_: dict[str, Model] = {}
        return self

    def _filled(self, iri: str, targets: Table) -> Any:
        column = self.cases_[iri]
        others = replace(self.cases_, columns=tuple(each for each in self.cases_ if each is not column))
        if not column.attribute.numeric:
            return self.categories_[iri][vote(others, column, targets)]
        column = column.without(column.levelled)
        if column.known.sum() < FEWEST_CASES:
            return np.full(targets.size, np.nanmedian(column.values))
        if iri not in self.models_:  # Learned on first need, since most columns never have a gap.
            self.models_[iri] = Learner(vetted(TrainingSet.of(others, column)), self.analogs).model(DEFAULT)
        values = self.models_[iri].predict(Batch.of_new(targets)).value
        if (spreads := targets[iri].spreads) is not None:  # A level bounds the number that takes its place.
            values = np.fmin(np.fmax(values, spreads[:, 0]), spreads[:, -1])
        return values.round() if is_count(column) else values

    def transform(self, X: Any) -> Any:
        """Return a copy of `X` with its gaps filled."""
        targets = self.read(X)
        result = X.copy() if isinstance(X, pd.DataFrame) else self._sheet(X, fitting=False).frame.copy()
        for at, column in enumerate(targets):
            gaps, series = np.flatnonzero(~column.at_bounds.known | column.levelled), result.iloc[:, at]
            if not len(gaps) or not self.cases_[column.attribute.iri].known.any():
                continue
            values = self._filled(column.attribute.iri, targets.take(gaps))
            if column.attribute.kind == "date":
                values = [iso_date(value) for value in values]
                if pd.api.types.is_datetime64_any_dtype(series):
                    values = pd.to_datetime(values).tz_localize(series.dt.tz)
            cells = series.to_numpy(object, copy=True)
            cells[gaps] = values
            result.isetitem(at, pd.Series(cells, index=result.index).infer_objects().array)
        return result if isinstance(X, pd.DataFrame) else result.to_numpy()
