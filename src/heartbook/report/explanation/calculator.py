"""The data behind the interactive page: the equation and a table of counts, and no row."""

import json

import numpy as np
from IPython.display import Markdown

from heartbook.report.explanation.tables import worked_case
from heartbook.report.text import raw_html
from heartbook.study import Study


def calculator(study: Study) -> Markdown:
    """The element that theme/calculator.js fills in."""
    formula, case = study.explain.equation(), worked_case(study)
    counts = study.evidence.consequence_curve(formula.model)
    variables = []
    for name, variable in study.table.variables.items():
        own = [(term, weight) for term, weight in formula.weights.items() if term.variable == name]
        described = {
            "title": variable.title,
            "start": case[name],
            "fill": formula.fills[name],
            "terms": [[term.role, term.level, term.centre, weight] for term, weight in own],
        }
        if variable.kind == "number":
            described["range"] = [study.table.X[name].min(), study.table.X[name].max()]
            described["limits"] = np.clip(formula.limits[name], -1e300, 1e300).tolist()
        else:
            described["levels"] = [[it, variable.levels[it]] for it in formula.levels[name]]
        variables.append(described)
    model = {
        "intercept": formula.intercept,
        "variables": variables,
        "thresholds": counts.index.tolist(),
        "start": counts.index.tolist().index(study.threshold),
        "counts": counts.round(2).to_numpy().tolist(),
    }
    # With "<" and "`" escaped, no name can close the script or start Markdown.
    data = json.dumps(model).replace("<", "\\u003c").replace("`", "\\u0060")
    return raw_html(f'<script type="application/json" id="calculator-model">{data}</script>')
