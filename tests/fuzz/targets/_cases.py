"""What counts as a finding in a case file of any format."""

import json

from workbench.cases.files import read_table
from workbench.cases.load import build_cases
from workbench.cases.table import Table
from workbench.core.errors import InputError
from workbench.project.cases import CaseFile

SAMPLES = {"input": "", "n": 1, "flag": True, "rows": []}


def check_cases(name, data, **reading):
    table = Table(CaseFile(file=name, **reading))
    try:
        read_table(table, data, SAMPLES)
        found = build_cases(table, [], SAMPLES, SAMPLES)
    except InputError as error:
        assert error.message.startswith(name), error.message
        return
    assert len(found.cases) == len(table.records) == len({case.id for case in found.cases})
    assert len(set(table.headers)) == len(table.headers)
    for case in found.cases:
        assert case.id and case.line >= 1 and case.values.keys() <= set(found.names)
        json.dumps(case.values, allow_nan=False)
    # The guesses, once they are written down, must give the same cases.
    again = Table(CaseFile.model_validate(table.reading.model_dump()))
    read_table(again, data, SAMPLES)
    assert again.records == table.records
