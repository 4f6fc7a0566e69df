import pytest

from tests.support.projects import project_of
from workbench.evaluation.checks.marks import NotYetError

CHECK = {"type": "python", "value": "mine.py:check"}


@pytest.fixture
def unallowed(checker):
    return lambda: checker.unallowed(project_of(checks=[CHECK, CHECK]).checks)


async def test_nothing_runs_without_consent_and_a_change_asks_again(mark, unallowed, lasting_services, tmp_path):
    script = "import words\nopen('ran', 'w').close()\ndef check(answer, values): return answer == words.GOOD\n"
    (tmp_path / "mine.py").write_text(script)
    (tmp_path / "words.py").write_text("GOOD = 'a'")
    for name, more, status in (
        ("mine.py", "", "passed"),
        ("words.py", "GOOD = 'b'", "failed"),
        ("mine.py", "#", "failed"),
    ):
        (tmp_path / name).write_text(f"{(tmp_path / name).read_text()}\n{more}")
        with pytest.raises(NotYetError, match=r"check in mine\.py has not been allowed"):
            await mark(CHECK, "a")
        assert not (tmp_path / "ran").exists()
        [code] = unallowed()
        assert dict(code.texts).keys() == {"mine.py", "words.py"}
        lasting_services.consents.grant(code)
        assert ((await mark(CHECK, "a")).status, unallowed()) == (status, [])
        (tmp_path / "ran").unlink()


async def test_what_a_function_may_return(mark, unallowed, lasting_services, tmp_path):
    (tmp_path / "mine.py").write_text("def check(answer, values):\n    return values[answer]")
    lasting_services.consents.grant(*unallowed())
    values = {"yes": True, "no": False, "why": [False, "Too rude."], "score": 0.5}
    marks = [await mark(CHECK, answer, **values) for answer in (*values, "other")]
    assert [(each.status, each.reason) for each in [*marks, await mark({**CHECK, "not": True}, "yes", **values)]] == [
        ("passed", ""),
        ("failed", "mine.py:check returned False"),
        ("failed", "Too rude."),
        ("error", "mine.py:check must return a bool or (bool, reason), not 0.5"),
        ("error", "mine.py, line 2: KeyError: 'other'"),
        ("failed", "mine.py:check returned True"),
    ]
