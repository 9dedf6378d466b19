"""A ratio study as text."""

from likewise.kb.display import printable
from likewise.reasoner.assess.ratios import wording
from likewise.reasoner.assess.ratios.study import RatioStudy
from likewise.reasoner.explain.text import aligned, wrapped


def study_text(study: RatioStudy) -> str:
    """Return the measures and their verdicts, with a table of any strata and periods. It has no warnings."""
    lines = [
        printable(wording.heading(study)),
        *aligned(wording.measure_rows(study), right=(1, 2, 3)),
        wrapped(" ".join(wording.remarks(study)), indent=""),
    ]
    for attribute, strata in ((study.by, study.strata), (study.time, study.periods)):
        if attribute:
            rows = wording.stratum_rows(study, attribute.label, strata)
            lines += ["", *aligned(rows, right=range(1, len(rows[0]) - 1))]
    if study.by or study.time:
        lines.append(wording.LEGEND)
    return "\n".join(lines)
