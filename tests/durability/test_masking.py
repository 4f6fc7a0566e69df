"""What a fault's report and the log let through."""

import json
from urllib.parse import quote

import pytest

from tests.support.projects import KEY
from workbench.app.faults import fault_report

ODD = "ab'c\\d\"é/9 z"


def report_of(message):
    try:
        try:
            raise ValueError(message)
        except ValueError as cause:
            raise ExceptionGroup("several", [RuntimeError(message)]) from cause
    except ExceptionGroup as error:
        return fault_report(error)


@pytest.mark.parametrize(
    ("variable", "value", "quoted"),
    [
        ("ANY_API_KEY", KEY, KEY),
        ("HF_TOKEN", KEY, KEY[:14]),
        ("DB_PASSWORD", ODD, json.dumps(ODD)[1:-1]),
        ("DB_PASSWORD", ODD, repr(ODD)[1:-1]),
        ("DB_PASSWORD", ODD, repr(ODD.encode())[2:-1]),
        ("DB_PASSWORD", ODD, quote(ODD, safe="")),
        ("https_proxy", "me:s%40lt@127.0.0.1:9", "s@lt"),
    ],
)
def test_a_secret_of_the_environment_is_masked_in_any_spelling(monkeypatch, variable, value, quoted):
    monkeypatch.setenv(variable, value)
    assert report_of(f"<{quoted}>").count("<••••••••>") == 2


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("socks5://me:{}@host:1", "p@ss"),
        ("Proxy-Authorization: Basic {}", "bWU6aHVudGVyMg=="),
        ("/chat?access_token={}", "24.made0up0for0this0test"),
        ("pasted {}", "sk-made0up0for0this0test0"),
    ],
)
def test_a_secret_that_was_never_seen_is_masked_by_its_shape(text, secret):
    assert report_of(text.format(secret)).count(text.format("••••••••")) == 2


def test_the_rest_stays_readable_and_a_long_line_is_cut_after_masking(monkeypatch):
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", __file__)
    monkeypatch.setenv("ANY_API_KEY", KEY)
    report = report_of("x" * 980 + KEY + "y" * 10**5)
    assert __file__ in report and KEY[:5] not in report and len(report) < 5000


def test_whatever_python_would_print_by_itself_is_masked(launch, monkeypatch):
    monkeypatch.setenv("ANY_API_KEY", KEY)
    first = """
        import atexit, logging, warnings
        key = os.environ["ANY_API_KEY"]

        class Doomed:
            def __del__(self):
                raise OSError("destructor " + key)

        @atexit.register
        def misbehave():
            logging.getLogger("any.library").error("logged %s", key)
            logging.getLogger("any.library").error("badly logged %d", key)
            warnings.warn("warned " + key)
            threading.excepthook(threading.ExceptHookArgs([OSError, OSError("thread " + key), None, None]))
            Doomed()
    """
    program = launch("history", "list", first=first)
    program.finish()
    assert KEY not in program.errors
    assert all(f"{each} ••••••••" in program.errors for each in ("logged", "warned", "thread", "destructor"))
