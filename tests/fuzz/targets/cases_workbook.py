"""Workbooks: a zip file as it is, or else the XML of a sheet's rows and of its shared texts, with NUL between."""

import json
from unittest.mock import patch

from tests.cases.samples import HEADER_ROW, raw_workbook
from tests.fuzz.targets._cases import check_cases
from workbench.cases import workbook
from workbench.cases.workbook_worker import Book, reply_to

_CELLS = (
    '<row r="2"><c r="A2" t="s"><v>0</v></c><c r="B2" s="1"><v>45000.5</v></c><c r="C2" s="2"><v>-1.5</v></c></row>'
    '<row><c t="b"><v>1</v></c><c><v>1e300</v></c><c t="d"><v>2024-01-31T10:00:00</v></c></row>'
    '<row r="5"><c r="A5" t="e"><v>#N/A</v></c><c r="B5"><f>1+1</f><v/></c><c r="D5" t="str"><v>a&#13;</v></c></row>'
)
_TEXTS = "<si><r><t>a_x000D_</t></r></si><si/>"

SEEDS = [f"{HEADER_ROW}{_CELLS}\0{_TEXTS}".encode(), raw_workbook(HEADER_ROW + _CELLS, _TEXTS)]


class _InThisProcess:
    """So that atheris sees the worker's code, and need not wait for a process each time."""

    def __init__(self, *_):
        self._book = Book()

    def send(self, message):
        self._reply = json.loads(json.dumps(reply_to(self._book, *message)))

    def receive(self):
        return self._reply

    def kill(self):
        del self._book


def check(data):
    if not data.startswith(b"PK"):
        rows, _, texts = data.decode(errors="replace").partition("\0")
        data = raw_workbook(rows, texts)
    with patch.object(workbook, "Child", _InThisProcess):
        check_cases("c.xlsx", data)
