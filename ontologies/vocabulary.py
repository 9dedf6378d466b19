"""The IRIs that code refers to, declared so that a misspelt one fails."""

NAMESPACE = "https://w3id.org/likewise#"

PREFIXES = {
    "lw": NAMESPACE,
    "data": "https://w3id.org/likewise/data#",
    "estimate": "https://w3id.org/likewise/estimate#",
    "learned": "https://w3id.org/likewise/learned#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
DATA, LEARNED, OWL, RDF, XSD = (PREFIXES[name] for name in ("data", "learned", "owl", "rdf", "xsd"))

TYPE = RDF + "type"
LABEL = PREFIXES["rdfs"] + "label"
SUBCLASS_OF = PREFIXES["rdfs"] + "subClassOf"
BROADER = PREFIXES["skos"] + "broader"
ESTIMATES = PREFIXES["estimate"]
USED = PREFIXES["prov"] + "used"
DERIVED_FROM = PREFIXES["prov"] + "wasDerivedFrom"
GENERATED_BY = PREFIXES["prov"] + "wasGeneratedBy"


class LW:
    """The terms of core.ttl."""

    Collection = NAMESPACE + "Collection"
    isa = NAMESPACE + "isa"
    genls = NAMESPACE + "genls"
    Case = NAMESPACE + "Case"
    Context = NAMESPACE + "Context"
    AllCases = NAMESPACE + "AllCases"
    Microtheory = NAMESPACE + "Microtheory"
    plural = NAMESPACE + "plural"
    Attribute = NAMESPACE + "Attribute"
    Quantity = NAMESPACE + "Quantity"
    Date = NAMESPACE + "Date"
    Category = NAMESPACE + "Category"
    Text = NAMESPACE + "Text"
    unit = NAMESPACE + "unit"
    decimalMark = NAMESPACE + "decimalMark"
    dateOrder = NAMESPACE + "dateOrder"
    note = NAMESPACE + "note"
    Expression = NAMESPACE + "Expression"
    Fact = NAMESPACE + "Fact"
    predicate = NAMESPACE + "predicate"
    cause = NAMESPACE + "cause"
    implies = NAMESPACE + "implies"
    Function = NAMESPACE + "Function"
    CommutativePredicate = NAMESPACE + "CommutativePredicate"
    UbiquitousPredicate = NAMESPACE + "UbiquitousPredicate"
    ContextualizedValueFunction = NAMESPACE + "ContextualizedValueFunction"
    LowValueContextualizedFn = NAMESPACE + "LowValueContextualizedFn"
    MediumValueContextualizedFn = NAMESPACE + "MediumValueContextualizedFn"
    HighValueContextualizedFn = NAMESPACE + "HighValueContextualizedFn"
    ContextualizedValueTerm = NAMESPACE + "ContextualizedValueTerm"
    function = NAMESPACE + "function"
    quantity = NAMESPACE + "quantity"
    context = NAMESPACE + "context"
    denotes = NAMESPACE + "denotes"
    lowerBound = NAMESPACE + "lowerBound"
    upperBound = NAMESPACE + "upperBound"
    size = NAMESPACE + "size"
    qprop = NAMESPACE + "qprop"
    qprop_minus = NAMESPACE + "qprop-"
    Proportionality = NAMESPACE + "Proportionality"
    influence = NAMESPACE + "influence"
    strength = NAMESPACE + "strength"
    Cluster = NAMESPACE + "Cluster"
    GeneralisedFact = NAMESPACE + "GeneralisedFact"
    holds = NAMESPACE + "holds"
    probability = NAMESPACE + "probability"
    Landmark = NAMESPACE + "Landmark"
    below = NAMESPACE + "below"
    above = NAMESPACE + "above"
    value = NAMESPACE + "value"
    Estimate = NAMESPACE + "Estimate"
    Carving = NAMESPACE + "Carving"
    method = NAMESPACE + "method"
    Source = NAMESPACE + "Source"
    NeverUsed = NAMESPACE + "NeverUsed"
    Trusted = NAMESPACE + "Trusted"
    minimum = NAMESPACE + "minimum"
    maximum = NAMESPACE + "maximum"
    order = NAMESPACE + "order"
    levels = NAMESPACE + "levels"
    comparedWithin = NAMESPACE + "comparedWithin"
    determines = NAMESPACE + "determines"
    neverUses = NAMESPACE + "neverUses"
    Rules = NAMESPACE + "Rules"
    clauses = NAMESPACE + "clauses"
    case = NAMESPACE + "case"
    level = NAMESPACE + "level"
    weight = NAMESPACE + "weight"
    reason = NAMESPACE + "reason"
    rule = NAMESPACE + "rule"
    proof = NAMESPACE + "proof"
    outcome = NAMESPACE + "outcome"
    estimate = NAMESPACE + "estimate"
    estimateLow = NAMESPACE + "estimateLow"
    estimateHigh = NAMESPACE + "estimateHigh"
    similarity = NAMESPACE + "similarity"


LEVELS = ("Low", "Medium", "High")
LEVEL_FUNCTIONS = (LW.LowValueContextualizedFn, LW.MediumValueContextualizedFn, LW.HighValueContextualizedFn)
