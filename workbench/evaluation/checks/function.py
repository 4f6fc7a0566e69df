"""The check that a project's own Python function makes."""

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.evaluation.checks.findings import Finding, Test, Trial, clipped, shown
from workbench.evaluation.checks.marks import CheckError, NotYetError
from workbench.evaluation.checks.settings import Settings
from workbench.scripts.runner import NotAllowedError, ScriptError

_LONGEST_REASON = 500


def python(settings: Settings) -> Test:
    runtime, folder, reference = settings.runtime, settings.folder, settings.check.value
    runtime.scripts.code(folder, reference)  # a missing or broken file is reported now

    def call(trial: Trial) -> Finding:
        try:
            result = runtime.scripts.call(folder, reference, trial.text, dict(trial.subject.values))
        except NotAllowedError as error:
            raise NotYetError(error.message) from None
        except (ScriptError, InputError) as error:
            raise CheckError(str(error)) from None
        match result:
            case [bool(holds), str(reason)] if reason:
                return Finding(holds, clipped(reason, _LONGEST_REASON))
            case bool(holds) | [bool(holds), "" | None]:
                return Finding(holds, tr("{name} returned {result}", name=reference, result=holds))
        raise CheckError(
            tr("{name} must return a bool or (bool, reason), not {result}", name=reference, result=shown(result))
        )

    return lambda trial: runtime.in_thread(call, trial)
