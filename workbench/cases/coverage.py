"""Whether the cases give the prompt what it needs. A sample value never stands in for missing data."""

from collections.abc import Collection

from workbench.cases.case import CaseSet
from workbench.cases.columns import likely_column, likely_expected, matching
from workbench.cases.table import MOST_TITLE_ROWS
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.phrases import quoted_names, sentences
from workbench.project.schema import Project


def check_coverage(
    cases: CaseSet, project: Project, prompt_variables: Collection[str], check_variables: Collection[str]
) -> list[str]:
    """Refuses cases that lack a variable, and returns what else the user should know."""
    if not cases.cases:
        return []
    if all(case.turns or case.desk for case in cases.cases):  # a round sends its input, read or not
        prompt_variables = {*prompt_variables, "input"}
    needed = sorted({*prompt_variables, *check_variables})
    given = [name for name in needed if any(name in case.values for case in cases.cases)]
    unused = [name for name in cases.names if name not in needed]
    if prompt_variables and not any(name in prompt_variables for name in given):
        raise InputError(_none_set(cases, sorted(prompt_variables), unused))
    notes = [] if prompt_variables else [tr("The prompt has no variables, so every case sends the same request.")]
    for name in given:
        if lacking := [index for index, case in enumerate(cases.cases) if name not in case.values]:
            raise InputError(_lacks(cases, lacking, name, unused))
        if empty := [index for index, case in enumerate(cases.cases) if case.values[name] == ""]:
            notes.append(
                trn(
                    "“{name}” is empty in {n} case ({place}).",
                    "“{name}” is empty in {n} cases (first: {place}).",
                    len(empty),
                    name=name,
                    place=cases.place(empty[0]),
                )
            )
    if kept := [name for name in needed if name not in given and name in {*project.variables, *project.sources}]:
        notes.append(
            trn(
                "No case sets {names}, so it keeps the project's value in all of them.",
                "No case sets {names}, so they keep the project's values in all of them.",
                len(kept),
                names=quoted_names(kept),
            )
        )
    return notes


def expected_column(cases: CaseSet, prompt_variables: Collection[str]) -> str | None:
    """A column that the prompt does not read, and whose name says that it holds the right answer."""
    return likely_expected(name for name in cases.names if name not in prompt_variables and name.isidentifier())


def _none_set(cases: CaseSet, variables: list[str], unused: list[str]) -> str:
    message = tr(
        "{place} sets none of the prompt's variables ({names}), and neither does any other case.",
        place=cases.place(0),
        names=quoted_names(variables),
    )
    if not unused:
        return message
    variables.sort(key=lambda name: name != "input")
    guesses = ((column, name) for name in variables if (column := likely_column(name, unused)))
    column, name = next(guesses, (unused[0], variables[0]))
    parts = [message, tr("The columns are {names}.", names=quoted_names(unused)), _how_to_map(column, name)]
    for index in range(min(cases.linked, MOST_TITLE_ROWS)):
        if any(isinstance(cell, str) and matching(cell, variables) for cell in cases.cases[index].values.values()):
            parts.append(tr("If {place} is the header, choose it as the header row.", place=cases.place(index)))
            break
    return sentences(*parts)


def _lacks(cases: CaseSet, lacking: list[int], name: str, unused: list[str]) -> str:
    first = lacking[0]
    parts = [tr("{place} has no value for “{name}”, which other cases set.", place=cases.place(first), name=name)]
    if len(lacking) > 1:
        parts.append(trn("{n} more case lacks it.", "{n} more cases lack it.", len(lacking) - 1))
    # A column can stand in only if the cases that have the variable do without it.
    having = next(case for case in cases.cases if name in case.values)
    spare = [column for column in unused if column in cases.cases[first].values and column not in having.values]
    column = likely_column(name, spare)
    return sentences(*parts, _how_to_map(column, name) if column else tr("Give it one, even an empty one."))


def _how_to_map(column: str, name: str) -> str:
    option = f"{column}={name}"
    return tr(
        "If “{column}” holds it, map that column to “{name}” (--map {option}).",
        column=column,
        name=name,
        option=f'"{option}"' if " " in option else option,
    )
