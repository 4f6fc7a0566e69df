"""What is kept of an evaluation, to compare later ones with. It holds no prompt, case or answer."""

import io
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from workbench.core.encodings import decode
from workbench.core.errors import FileError, InputError
from workbench.core.files import read_bytes
from workbench.core.formats import NewerFormatError, refuse_newer
from workbench.core.i18n import tr
from workbench.core.jsontext import parse_json
from workbench.evaluation.results import Column, Results, Score
from workbench.project.validation import findings

FORMAT = 1
_MOST_BYTES = 2**28


@dataclass(frozen=True, slots=True)
class SavedColumn:
    variant: str
    setup: str
    scores: dict[str, Score]  # by the case's id

    @property
    def is_scored(self) -> bool:
        return any(score.scored for score in self.scores.values())

    @property
    def repeats(self) -> int:
        """How often most of its cases were scored; 0 if all erred."""
        counts = Counter(score.scored for score in self.scores.values() if score.scored)
        return counts.most_common(1)[0][0] if counts else 0


@dataclass(frozen=True, slots=True)
class Baseline:
    title: str  # how a sentence names it
    checks_digest: str
    columns: tuple[SavedColumn, ...]

    def counterpart(self, column: Column) -> SavedColumn:
        """The same variant on the same model, else the same variant, else the same model, else the first."""
        scored = [saved for saved in self.columns if saved.is_scored] or self.columns
        return min(scored, key=lambda saved: (saved.variant != column.variant, saved.setup != column.setup))

    def failing(self) -> set[str]:
        """The cases that failed or erred anywhere."""
        scores = (each for column in self.columns for each in column.scores.items())
        return {case for case, score in scores if not score.scored or score.passed < score.scored}

    def as_bytes(self) -> bytes:
        """One case a line, in a stable order, so that git shows which changed."""
        columns = [
            {"variant": column.variant, "model": column.setup, "cases": _written(column.scores)}
            for column in self.columns
        ]
        text = io.TextIOWrapper(data := io.BytesIO(), "utf-8", "backslashreplace", "\n", write_through=True)
        # `json.dumps` would hold four small texts for each case.
        json.dump(
            {"baseline": FORMAT, "checks": self.checks_digest, "columns": columns}, text, ensure_ascii=False, indent=2
        )
        return data.getvalue() + b"\n"


def _written(scores: dict[str, Score]) -> dict[str, str]:
    texts = {score: f"{score.passed}/{score.scored}" for score in set(scores.values())}
    return {case: texts[scores[case]] for case in sorted(scores)}


def baseline_of(results: Results, title: str = "") -> Baseline | None:
    """None if nothing was scored."""
    columns = []
    for index, column in enumerate(results.columns):
        scores = ((case.id, results.score(at, index)) for at, case in enumerate(results.cases.cases))
        columns.append(SavedColumn(column.variant, column.setup, {case: score for case, score in scores if score}))
    kept = tuple(column for column in columns if column.scores)  # one that only erred still tells what to run again
    return Baseline(title, results.checks_digest, kept) if any(column.is_scored for column in kept) else None


class _StoredColumn(BaseModel):
    variant: str
    model: str
    cases: dict[str, Annotated[str, Field(pattern=r"^[0-9]{1,4}/[0-9]{1,4}$")]]


class _Stored(BaseModel):
    baseline: Literal[1]
    checks: str
    columns: Annotated[list[_StoredColumn], Field(min_length=1)]


def read_baseline(path: Path, title: str = "") -> Baseline:
    """Blocks."""
    text = decode(read_bytes(path, most=_MOST_BYTES), str(path)).text
    try:
        data = parse_json(text)
        if not isinstance(data, dict) or "baseline" not in data:
            raise InputError(tr("This is not a baseline. “workbench eval --save-baseline” writes one."))
        refuse_newer(data["baseline"], FORMAT)
        stored = _Stored.model_validate(data)
        columns = tuple(SavedColumn(each.variant, each.model, _scores(each.cases)) for each in stored.columns)
    except ValidationError as error:
        raise FileError(f"{path}: {findings(error)[0]}") from None
    except NewerFormatError as error:
        raise NewerFormatError(f"{path}: {error.message}") from None
    except InputError as error:
        raise FileError(f"{path}: {error.message}") from None
    return Baseline(title or path.name, stored.checks, columns)


def _scores(written: dict[str, str]) -> dict[str, Score]:
    read = {text: Score(*map(int, text.split("/"))) for text in set(written.values())}
    for text in (text for text, score in read.items() if score.passed > score.scored):
        raise InputError(tr("“{score}” is more passes than tries.", score=text))
    return {case: read[text] for case, text in written.items()}
