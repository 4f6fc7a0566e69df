"""The checks that compare the answer's text."""

from collections.abc import Sequence

from workbench.core.errors import WorkbenchError
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import as_text
from workbench.core.phrases import listed
from workbench.evaluation.checks.comparing import answer_json, labels, normal, same_json
from workbench.evaluation.checks.extraction import read_number
from workbench.evaluation.checks.findings import Finding, Test, Trial, UnfitError, clipped, quoted, shown
from workbench.evaluation.checks.marks import CheckError, NotYetError
from workbench.evaluation.checks.patterns import compiled, search
from workbench.evaluation.checks.settings import Settings

_MOST_LISTED = 5
_QUICK_COMPARISONS = 10_000_000


def equals(settings: Settings) -> Test:
    value = settings.expected()
    if isinstance(value, dict | list):
        return _equals_json(value, settings.check.ignore_case)
    ignore_case = settings.check.ignore_case or isinstance(value, bool)
    written = as_text(value).strip()
    expected = normal(written, ignore_case)

    def test(trial: Trial) -> Finding:
        text = trial.text.strip()
        given = normal(text, ignore_case)
        if given == expected:
            return Finding(True, tr("must not be {text}", text=quoted(written)), labels(expected, given))
        # Long texts are quoted from just before the place where they part.
        shared = _shared_length(expected, given)
        one, other = (written, text) if shared < 40 else ("…" + expected[shared - 20 :], "…" + given[shared - 20 :])
        reason = tr("expected {expected}, got {given}", expected=quoted(one), given=quoted(other))
        return Finding(False, reason, labels(expected, given))

    return test


def _shared_length(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (left, right) in pairs if left != right), min(len(one), len(other)))


def _equals_json(expected: object, ignore_case: bool) -> Test:
    def test(trial: Trial) -> Finding:
        given = answer_json(trial.text)
        if same_json(expected, given, ignore_case):
            return Finding(True, tr("must not be {text}", text=shown(expected)))
        return Finding(False, tr("expected {expected}, got {given}", expected=shown(expected), given=shown(given)))

    return test


def contains(settings: Settings) -> Test:
    check = settings.check
    parts = [settings.text()] if check.type == "contains" else settings.texts()
    ignore_case, needs_all = check.ignore_case, check.type != "contains-any"

    def test(trial: Trial) -> Finding:
        text = normal(trial.text, ignore_case)
        missing = [part for part in parts if normal(part, ignore_case) not in text]
        if not missing or (not needs_all and len(missing) < len(parts)):
            found = _listed([part for part in parts if part not in missing])
            return Finding(True, tr("must not contain {text}", text=found))
        if needs_all:
            return Finding(False, tr("does not contain {text}", text=_listed(missing)))
        return Finding(False, tr("contains none of {texts}", texts=_listed(missing)))

    return test


def starts_with(settings: Settings) -> Test:
    written, ignore_case = settings.text().lstrip(), settings.check.ignore_case
    if not written:
        raise settings.empty("value")
    start = normal(written, ignore_case)

    def test(trial: Trial) -> Finding:
        text = trial.text.lstrip()
        if normal(text, ignore_case).startswith(start):
            return Finding(True, tr("must not start with {text}", text=quoted(written)))
        return Finding(
            False, tr("expected {start} at the start, got {given}", start=quoted(written), given=quoted(text))
        )

    return test


def one_of(settings: Settings) -> Test:
    choices, ignore_case = settings.texts(), settings.check.ignore_case
    allowed = {normal(choice.strip(), ignore_case) for choice in choices}

    def test(trial: Trial) -> Finding:
        text = trial.text.strip()
        if normal(text, ignore_case) in allowed:
            return Finding(True, tr("must not be {text}", text=quoted(text)))
        return Finding(False, tr("expected one of {texts}, got {given}", texts=_listed(choices), given=quoted(text)))

    return test


def regex(settings: Settings) -> Test:
    runtime = settings.runtime
    pattern = compiled(runtime, settings.text(), ignore_case=settings.check.ignore_case)

    async def test(trial: Trial) -> Finding:
        if found := await search(runtime, pattern, trial.text):
            return Finding(True, tr("must not match, but {text} does", text=quoted(found[0] or "")))
        return Finding(False, tr("no match for {pattern}", pattern=quoted(pattern.pattern)))

    return test


def number(settings: Settings) -> Test:
    written = settings.text().strip()
    expected, tolerance = settings.number_and_tolerance()
    target = f"{written} ± {tolerance}" if tolerance else written

    def test(trial: Trial) -> Finding:
        given = read_number(trial.text)
        if given is None:
            raise UnfitError(tr("expected a number, got {given}", given=quoted(trial.text.strip())))
        if abs(given - expected) <= tolerance:
            return Finding(True, tr("must not be {text}", text=target))
        return Finding(False, tr("expected {expected}, got {given}", expected=target, given=clipped(str(given))))

    return test


def length(settings: Settings) -> Test:
    least, most, unit = settings.check.min, settings.check.max, settings.check.unit

    def test(trial: Trial) -> Finding:
        text = normal(trial.text.strip(), ignore_case=False)
        if unit == "words":
            size = trn("{n:,} word", "{n:,} words", count := len(text.split()))
        elif unit == "lines":
            size = trn("{n:,} line", "{n:,} lines", count := len(text.splitlines()))
        else:
            size = trn("{n:,} character", "{n:,} characters", count := len(text))
        if least is not None and count < least:
            return Finding(False, tr("{amount}; the least is {limit}", amount=size, limit=least))
        if most is not None and count > most:
            return Finding(False, tr("{amount}; the most is {limit}", amount=size, limit=most))
        return Finding(True, tr("must not have {amount}", amount=size))

    return test


def edit_distance(settings: Settings) -> Test:
    from rapidfuzz.distance import Levenshtein

    written, ignore_case, runtime = settings.text().strip(), settings.check.ignore_case, settings.runtime
    expected, most = normal(written, ignore_case), settings.threshold

    async def test(trial: Trial) -> Finding:
        given = normal(trial.text.strip(), ignore_case)
        if len(given) * len(expected) < _QUICK_COMPARISONS:
            edits = Levenshtein.distance(expected, given)
        else:  # the library holds the interpreter lock, so a thread would not do
            edits = await runtime.in_thread(runtime.inspect, "distance", expected, given)
        amount = trn("{n:,} edit from {text}", "{n:,} edits from {text}", edits, text=quoted(written))
        if edits > most:
            return Finding(False, tr("{amount}; the most is {limit}", amount=amount, limit=most))
        return Finding(True, tr("{amount}; it must be more than {limit}", amount=amount, limit=most))

    return test


def similar(settings: Settings) -> Test:
    expected, least, runtime = settings.text().strip(), settings.threshold, settings.runtime

    def compare(trial: Trial) -> Finding:
        if not (given := trial.text.strip()):
            raise UnfitError(tr("the answer is empty"))
        if trial.offline and not runtime.can_embed():
            raise NotYetError(tr("The embedding model has not been downloaded."))
        try:
            pairs = zip(runtime.vector(expected), runtime.vector(given), strict=True)
        except WorkbenchError as error:
            raise CheckError(error.message) from None
        similarity = round(sum(one * other for one, other in pairs), 4)
        amount = tr("similarity {n:g} to {text}", n=similarity, text=quoted(expected))
        if similarity < least:
            return Finding(False, tr("{amount}; the least is {limit}", amount=amount, limit=least))
        return Finding(True, tr("{amount}; it must be less than {limit}", amount=amount, limit=least))

    return lambda trial: runtime.in_thread(compare, trial)


def _listed(texts: Sequence[str]) -> str:
    return listed(map(quoted, texts), _MOST_LISTED)
