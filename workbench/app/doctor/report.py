"""What the doctor found, for people and for programs."""

import platform
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from itertools import groupby
from typing import Any, Literal

from workbench.core.i18n import tr, trn
from workbench.core.widths import padded, width_of, wrapped

Topic = Literal["display", "keyring", "connections", "servers", "embedded", "folders"]
Status = Literal["ok", "note", "problem"]  # a note is about something that one can do without


@dataclass(frozen=True, slots=True)
class Finding:
    topic: Topic
    name: str
    status: Status
    message: str
    fix: str | None = None
    models: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Report:
    findings: tuple[Finding, ...]

    @property
    def problems(self) -> int:
        return sum(each.status == "problem" for each in self.findings)

    @property
    def verdict(self) -> str:
        return trn("{n} problem.", "{n} problems.", self.problems) if self.problems else tr("No problems.")

    def as_json(self) -> dict[str, Any]:
        fields = ("topic", "name", "status", "message", "fix", "models")
        findings = [{name: getattr(each, name) for name in fields} for each in self.findings]
        return {"version": version("prompt-workbench"), "findings": findings}

    def by_topic(self) -> Iterator[tuple[str, list[Finding]]]:
        titles = {
            "display": tr("Display"),
            "keyring": tr("Keyring"),
            "connections": tr("Connections and proxies"),
            "servers": tr("Local servers"),
            "embedded": tr("Embedded models"),
            "folders": tr("Folders"),
        }
        return ((titles[topic], list(found)) for topic, found in groupby(self.findings, lambda each: each.topic))

    def as_text(self, width: int | None = None) -> str:
        marks = status_words()
        indent = max(map(width_of, marks.values()))
        lines = [
            f"Prompt Workbench {version('prompt-workbench')}, Python {sys.version.split()[0]}, {platform.platform()}"
        ]
        for title, findings in self.by_topic():
            lines += ["", title]
            for each in findings:
                texts = [each.message, *([fix_line(each)] if each.fix else [])]
                parts = [part for text in texts for part in (wrapped(text, width - indent - 4) if width else [text])]
                for number, part in enumerate(parts):
                    lines.append(f"  {padded('' if number else marks[each.status], indent)}  {part}")
        return "\n".join([*lines, "", self.verdict])


def status_words() -> dict[Status, str]:
    return {"ok": tr("fine"), "note": tr("note"), "problem": tr("PROBLEM")}


def fix_line(finding: Finding) -> str:
    return tr("Fix: {advice}", advice=finding.fix)
