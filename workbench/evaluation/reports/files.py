"""Writes a report in the format that its file's name asks for."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from workbench.core.errors import FileError
from workbench.core.files import write_atomically
from workbench.core.i18n import tr
from workbench.core.phrases import listed
from workbench.evaluation.job import Job
from workbench.evaluation.reports.data import csv_report, json_report, jsonl_report
from workbench.evaluation.reports.junit import junit_report
from workbench.evaluation.reports.page import html_report
from workbench.evaluation.reports.prose import markdown_report
from workbench.evaluation.results import Results
from workbench.evaluation.summary import Summary
from workbench.project.named_files import named_files

FORMATS: dict[str, Callable[[Results, Summary], Iterator[str]]] = {
    ".html": html_report,
    ".md": markdown_report,
    ".csv": csv_report,
    ".jsonl": jsonl_report,
    ".json": json_report,
    ".xml": junit_report,
}


def check_report_path(path: Path, job: Job, others: Iterable[Path] = ()) -> None:
    if path.suffix.lower() not in FORMATS:
        message = tr("{name} names no kind of report. End it with one of: {endings}.")
        raise FileError(message.format(name=path, endings=listed(FORMATS)))
    check_output_path(path, job, others)


def check_output_path(path: Path, job: Job, others: Iterable[Path] = ()) -> None:
    """Refuses, before any call is paid for, a file that cannot be written or that the evaluation reads."""
    read = [job.path, job.cases_file, *others, *(job.folder / name for name in named_files(job.project, job.folder))]
    if os.path.realpath(path) in (os.path.realpath(each) for each in read if each):
        raise FileError(tr("{name} is read by this evaluation, so it is not written over.", name=path))
    nearest = next(each for each in (path, *path.absolute().parents) if os.access(each, os.F_OK))
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise FileError(tr("{name} cannot be written.", name=path))


def write_report(path: Path, results: Results, summary: Summary) -> None:
    """Blocks."""
    parts = FORMATS[path.suffix.lower()](results, summary)
    write_atomically(path, (part.encode(errors="backslashreplace") for part in parts))
