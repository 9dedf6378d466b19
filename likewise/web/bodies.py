"""The bodies of the API's requests. Each class has the example that the API page shows."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from likewise.reasoner.strategies import STRATEGIES, keywords_for

WHICH = "The library, where several would fit."

Entries = Annotated[list[str], Field(max_length=500)]


def _example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class _Body(BaseModel):
    """The body of a request."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _Strategic(_Body):
    """A request that names a quantity and a strategy."""

    quantity: str
    library: str | None = Field(None, description=WHICH)
    strategy: str = Field("default", description=f"One of {', '.join(STRATEGIES)}.")
    settings: dict[str, float | str | None] = Field({}, description="The strategy's settings, such as an anchor.")

    def keywords(self, *apart: str) -> dict[str, Any]:
        return self.model_dump(exclude={"settings", "library", *apart}) | keywords_for(self.strategy, self.settings)


class EstimateRequest(_Strategic):
    """A request for one estimate."""

    model_config = _example(quantity="price", given={"living_area": 1650, "neighborhood": "Gilbert"})

    given: dict[str, bool | float | str | None] | None = Field(None, description="A new case's attributes.")
    case: str | None = Field(None, description="A known case, instead; its own value is hidden.")
    level: float = Field(0.9, description="The chance that the range holds the truth.")
    analogs: int | None = Field(None, description="How many analogs to blend.")
    as_of: str | None = Field(None, description="The date at which it is valued. Nothing later is learned from.")
    time: str | None = Field(None, description="The attribute that dates the cases.")
    base_year: int | None = Field(None, description="The year in whose money it is stated.")
    within: Entries = Field([], description='Filters such as "12months", "2km" or "living_area=20%".')
    same: Entries = Field([], description="The attributes in which an analog must equal the target.")
    where: Entries = Field([], description='Filters such as "sale_condition=Normal" or "lot_area<=20000".')
    use: Entries = Field([], description="The cases that are to be the only analogs.")
    pin: Entries = Field([], description="The cases that count as much as the best analog.")
    drop: Entries = Field([], description="The cases that are not used.")
    weight: Entries = Field([], description='Your own weights, such as "17=40% # next door".')
    adjust: Entries = Field([], description='Your own adjustments, such as "17:condition=-5000".')
    rate: Entries = Field([], description='Your own rates, such as "living_area=60".')
    keep: Entries = Field([], description='The cases whose values are not set aside as doubtful; or "all" or "copies".')
    cost_high: float | None = Field(None, description="Asks for the best bid: the cost of each unit too high.")
    cost_low: float | None = Field(None, description="The cost of each unit too low.")


class SaveRequest(EstimateRequest):
    """A request to make an estimate and keep it."""

    model_config = _example(quantity="price", given={"living_area": 1650}, title="First try")

    title: str | None = Field(None, description="What to call it.")


class FormulaRequest(_Body):
    """A request to work out a formula."""

    model_config = _example(formula="steel + labour", given={"steel": "80 to 120", "labour": "150 to 260"})

    formula: str = Field(description="Its terms are what is given, or else quantities of the cases.")
    given: dict[str, float | str] = Field({}, description='For a term, a number or a range such as "15 to 25".')
    correlation: dict[str, float] = Field({}, description='How far two terms err together, as in {"a,b": 0.6}.')
    level: float = Field(0.9, description="The chance that the range holds the truth.")


class EvaluationRequest(_Strategic):
    """A request to cross-validate."""

    model_config = _example(quantity="price")

    folds: int = Field(5, le=20)
    group: str | None = Field(None, description="Hold out cases that share this attribute together.")
    time: str | None = Field(None, description="Estimate later cases from earlier ones.")
    by: str | None = Field(None, description="Give the ratio study for each stratum of this attribute.")
    property_type: str = Field("residential", description="Whose range of COD applies.")
    trim: float | None = Field(None, description="Leave out ratios so many interquartile ranges beyond the quartiles.")
    confidence: float = Field(0.9, description="The level of the ratio study's intervals.")


class Outcome(_Body):
    """The true value of a saved estimate."""

    model_config = _example(estimate="NAME", value=205000, id="A-17")

    estimate: str = Field(description="The name under which it was saved.")
    value: float | str | None = Field(None, description="By default, the value that the known case has.")
    id: str | None = Field(None, description="The known case that it turned out to be, or an id for a new one.")
    date: float | str | None = Field(None, description="The date of the case, if it is new.")
    sure: bool = Field(False, description="Record it despite a doubt about which case it is.")
    library: str | None = Field(None, description=WHICH)
    correct: bool = Field(False, description="Put the value in place of an outcome that was recorded by mistake.")


class Withdrawal(_Body):
    """A saved estimate whose outcome was recorded by mistake."""

    model_config = _example(estimate="NAME")

    estimate: str = Field(description="The name under which it was saved.")
    library: str | None = Field(None, description=WHICH)
