"""Writes an evaluation's calls as batch files, and takes their output into the cache."""

import asyncio
import codecs
import re
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from typing import Any

from workbench.calls.batch import batch_answer, batch_line
from workbench.core.answer import Answer
from workbench.core.errors import FileError, InputError
from workbench.core.files import write_atomically
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import parse_json
from workbench.core.phrases import labelled, listed, sentences
from workbench.evaluation.evaluation import Evaluation
from workbench.evaluation.results import Cell
from workbench.evaluation.scoring import failed_call

# OpenAI's limits for one file.
MOST_LINES = 50_000
MOST_BYTES = 200 * 10**6

_LONGEST_LINE = 2**26
_LINES_A_SLICE = 50


@dataclass(slots=True)
class Taken:
    answers: int = 0
    strangers: int = 0
    errors: dict[bytes, Cell] = field(default_factory=dict)

    def __str__(self) -> str:
        read = trn("{n:,} answer was read from the batch.", "{n:,} answers were read from the batch.", self.answers)
        unknown = trn(
            "{n:,} line answers a request that is not one of this evaluation's.",
            "{n:,} lines answer requests that are not this evaluation's.",
            self.strangers,
        )
        return sentences(read, unknown) if self.strangers else read


def write_batch(evaluation: Evaluation, cases: Sequence[int] | None, path: Path, *, fresh: bool) -> dict[Path, int]:
    """Blocks. Gives each file's number of lines: a file holds one model, and only the calls that have no answer."""
    matrix, needed = evaluation.matrix, evaluation.needed
    groups: dict[tuple[str, str], list[int]] = {}
    for index in needed.unanswered(evaluation.open_cells(cases, fresh=fresh), fresh=fresh):
        if matrix.needs_loop(matrix.place(index)):
            raise InputError(
                tr("A batch holds single calls, so it cannot run turns, desks, tools, chains or embeddings.")
            )
        entry = matrix.columns[matrix.place(index).column].entry
        groups.setdefault((entry.model, entry.mode), []).append(index)
    if not groups:
        raise InputError(tr("Every call has its answer already, so there is nothing to put into a batch."))

    def lines(cells: list[int]) -> Iterator[bytes]:
        for index in cells:
            yield batch_line(matrix.call(matrix.place(index), streamed=False), needed.key(index).hex()).encode()

    for cells in groups.values():
        next(lines(cells))  # a model that cannot go into a batch is refused before any file is written
    written: dict[Path, int] = {}
    for (model, _), cells in groups.items():
        stem = path.stem + ("-" + re.sub(r"[^\w.]+", "-", model) if len(groups) > 1 else "")
        names = (path.with_stem(stem if number == 1 else f"{stem}-{number}") for number in count(1))
        for part in file_parts(lines(cells)):
            target = next(name for name in names if name not in written)
            write_atomically(target, b"".join(part))
            written[target] = len(part)
    return written


def file_parts(lines: Iterator[bytes]) -> Iterator[list[bytes]]:
    part: list[bytes] = []
    size = 0
    for line in lines:
        if part and (len(part) == MOST_LINES or size + len(line) > MOST_BYTES):
            yield part
            part, size = [], 0
        part.append(line)
        size += len(line)
    yield part


async def take_batch(evaluation: Evaluation, paths: Sequence[Path]) -> Taken:
    """Caches the answers. Survey again, with the errors, to see them."""
    matrix, taken = evaluation.matrix, Taken()
    cells = await asyncio.to_thread(lambda: {evaluation.needed.key(index).hex(): index for index in range(matrix.size)})

    def answers() -> Iterator[tuple[bytes, Answer]]:
        for line in (line for path in paths for line in _output_lines(path)):
            if (index := cells.get(line["custom_id"])) is None:
                taken.strangers += 1
            else:
                yield evaluation.needed.key(index), batch_answer(matrix.call(matrix.place(index), streamed=False), line)

    unread = answers()
    while some := await asyncio.to_thread(list, islice(unread, _LINES_A_SLICE)):
        good = [(key, answer) for key, answer in some if not answer.error]
        taken.errors |= {key: failed_call(key, answer.error) for key, answer in some if answer.error}
        taken.answers += len(good)
        await asyncio.gather(*(evaluation.bench.cache.put(*each) for each in good))
    if not (taken.answers or taken.errors):
        message = tr(
            "No line of {name} answers a request of this evaluation. "
            "The prompt, cases, models or repeats must be as they were when the batch was written."
        )
        raise InputError(message.format(name=listed(path.name for path in paths)))
    return taken


def _output_lines(path: Path) -> Iterator[dict[str, Any]]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # a pipe would keep the thread waiting
            raise FileError(tr("{name} is not a file.", name=path))
        with path.open("rb") as file:
            is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # as PowerShell redirects output
        with path.open(encoding="utf-16" if is_wide else "utf-8-sig") as text:
            for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
                # Files that were joined may each bring their byte-order mark.
                if written := line.lstrip("\ufeff").rstrip():
                    yield _output_line(written, path.name, number)
    except OSError as error:
        raise FileError(tr("{name} cannot be read: {cause}.", name=path, cause=error.strerror)) from error
    except UnicodeError:
        raise FileError(tr("{name} is not UTF-8 text.", name=path)) from None


def _output_line(text: str, name: str, number: int) -> dict[str, Any]:
    place = tr("{name}, line {line}", name=name, line=number)
    if text.startswith("["):
        raise FileError(labelled(place, tr("This is a JSON list. A batch's output has one object on each line.")))
    try:
        line = parse_json(text, first_line=number)
    except InputError as error:
        raise FileError(labelled(place, error.message)) from None
    if not isinstance(line, dict) or not isinstance(line.get("custom_id"), str):
        raise FileError(labelled(place, tr("This is not the output of a batch: it has no “custom_id”.")))
    if not line.keys() & {"response", "error"}:
        raise FileError(labelled(place, tr("This is a batch's input. Give the file of its results.")))
    return line
