"""Decides which variable each column fills."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence

from workbench.cases.table import Table
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.suggest import nearest, nearest_or_all
from workbench.project.cases import fold, reserved_name

LEFT_OUT = ""
_EXPECTED_NAMES = (
    *("expected", "expectedoutput", "expectedanswer", "expectedresult", "expectedlabel", "expectedresponse"),
    *("gold", "goldlabel", "goldanswer", "groundtruth", "truth", "ideal", "correct", "correctanswer", "reference"),
    *("referenceanswer", "answer", "label", "target", "output", "solution", "intent", "category", "class"),
    *("答案", "标准答案", "正确答案", "参考答案", "期望", "预期", "期望输出", "预期输出", "预期结果", "标签", "类别"),
)
_INPUT_NAMES = (
    "input",
    "text",
    "question",
    "query",
    "prompt",
    "message",
    "utterance",
    "sentence",
    "问题",
    "输入",
    "文本",
)


def matching(name: str, known: Collection[str]) -> str | None:
    """The known name that `name` spells, whatever its case or spacing."""
    return name if name in known else next((each for each in sorted(known) if fold(each) == fold(name)), None)


def variable_name(header: str) -> str:
    """A name that a template can use: "Expected Answer" gives `expected_answer`."""
    name = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", header).casefold()).strip("_")
    return "_" + name if name[:1].isdigit() else name or header


def target_of(header: str, wanted: Collection[str], *, tidy: bool) -> str:
    if fold(header).startswith("__"):
        return reserved_name(header) or LEFT_OUT
    own = variable_name(header) if tidy else header
    return matching(header, wanted) or matching(own, wanted) or own


def assign(
    headers: Sequence[str], wanted: Collection[str], renames: Mapping[str, str], *, tidy: bool
) -> dict[str, str]:
    """Variables by header. A renamed column takes the place of one that already had that name."""
    chosen = {
        header: name and target_of(name, wanted, tidy=False)
        for column, name in renames.items()
        if (header := matching(column, headers)) is not None
    }
    targets = {}
    for header in headers:
        target = chosen[header] if header in chosen else target_of(header, wanted, tidy=tidy)
        targets[header] = LEFT_OUT if header not in chosen and target in chosen.values() else target
    return targets


def check_renames(renames: Iterable[str], headers: Collection[str]) -> None:
    for column in renames:
        if matching(column, headers) is None:
            raise InputError(tr("There is no column “{name}” to map.", name=column) + nearest_or_all(column, headers))


def check_twins(table: Table, targets: Mapping[str, str], wanted: Collection[str], mapped: Collection[str]) -> None:
    """Two columns of one name are a fault only where that name is needed."""
    for twin, first in table.twins.items():
        is_needed = targets[first] in wanted or targets[first].startswith("__")
        if is_needed and matching(twin, mapped) is None and matching(first, mapped) is None:
            cause = tr("Two columns are called “{name}”. Rename one, or map “{name}” or “{twin}” to the variable.")
            raise table.error(table.reading.header_row, cause.format(name=first, twin=twin))


def likely_expected(names: Iterable[str]) -> str | None:
    by_fold = {fold(name): name for name in names}
    usual = next((by_fold[name] for name in _EXPECTED_NAMES if name in by_fold), None)
    return usual or next((name for key, name in by_fold.items() if key.startswith(("expected", "gold"))), None)


def likely_column(variable: str, unused: Sequence[str]) -> str | None:
    """The unused column that was probably meant for `variable`."""
    if near := nearest(variable, unused):
        return near
    if likely_expected([variable]):
        return likely_expected(unused)
    others = [name for name in unused if not likely_expected([name]) and fold(name) != "id"]
    if fold(variable) in _INPUT_NAMES and (usual := [name for name in others if fold(name) in _INPUT_NAMES]):
        return usual[0]
    return others[0] if len(others) == 1 else None
