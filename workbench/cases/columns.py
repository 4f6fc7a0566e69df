"""Decides which variable each column fills."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence

from workbench.cases.names import EXPECTED_NAMES, INPUT_NAMES
from workbench.cases.table import Table
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.suggest import nearest, nearest_or_all
from workbench.project.cases import fold, reserved_name

LEFT_OUT = ""
_RIGHT_ANSWER = re.compile(
    rf"(correct|right|true|actual|desired|target|正确)({'|'.join(EXPECTED_NAMES)}|sentiment|分类)"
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
    spellings: dict[str, list[str]] = {}
    for header in headers:
        target = chosen[header] if header in chosen else target_of(header, wanted, tidy=tidy)
        if header not in chosen and target in chosen.values():
            target = LEFT_OUT
        elif tidy and header not in chosen and target and target not in wanted and not target.startswith("__"):
            target = _numbered(target, fold(header), spellings.setdefault(target, []))
        targets[header] = target
    return targets


def _numbered(target: str, spelling: str, earlier: list[str]) -> str:
    """Keeps apart columns that differ only in what a variable's name drops, such as “Price $” and “Price €”."""
    if spelling not in earlier:
        earlier.append(spelling)
    return target if spelling == earlier[0] else f"{target}_{earlier.index(spelling) + 1}"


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
    usual = next((by_fold[name] for name in EXPECTED_NAMES if name in by_fold), None)
    telling = (name for key, name in by_fold.items() if key.startswith(("expected", "gold")))
    qualified = (name for name in by_fold.values() if _RIGHT_ANSWER.fullmatch(fold(name)))
    return usual or next(telling, None) or next(qualified, None)


def likely_column(variable: str, unused: Sequence[str]) -> str | None:
    """The unused column that was probably meant for `variable`."""
    if near := nearest(variable, unused):
        return near
    if likely_expected([variable]):
        return likely_expected(unused)
    others = [name for name in unused if not likely_expected([name]) and fold(name) != "id"]
    if fold(variable) in INPUT_NAMES and (usual := [name for name in others if fold(name).endswith(INPUT_NAMES)]):
        return usual[0]
    return others[0] if len(others) == 1 else None
