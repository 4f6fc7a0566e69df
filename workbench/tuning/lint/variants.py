"""Lints and mends several variants at once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench.project.schema import Project
from workbench.tuning.lint.findings import Finding
from workbench.tuning.lint.linter import Linter, Report, Scope


def lint_variants(linter: Linter, stored: Project, scope: Scope, names: Sequence[str]) -> Report:
    """What a variant has in common with an earlier one is reported once."""
    reports = [linter.lint(stored, replace(scope, variant=name)) for name in names]
    return Report(
        _distinct(finding for report in reports for finding in report.findings),
        _distinct(finding for report in reports for finding in report.silenced),
    )


def fix_variants(linter: Linter, stored: Project, scope: Scope, names: Sequence[str]) -> tuple[Project, list[Finding]]:
    """Applies the automatic fixes. With main first, the variants inherit its fixes and need no overrides."""
    fixed = []
    for name in names:
        for finding in linter.lint(stored, replace(scope, variant=name)).findings:
            if finding.fix and finding.fix.automatic and (mended := finding.fix.apply(stored)) is not stored:
                stored = mended
                fixed.append(finding)
    return stored, fixed


def _distinct(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[object, Finding] = {}
    for each in findings:
        first.setdefault((each.rule, each.location.block, each.location.line, each.message), each)
    return list(first.values())
