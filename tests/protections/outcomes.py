"""A pytest plugin that writes down how each test function ended, for all of its parameters together."""

import json
from pathlib import Path

import pytest

PASSED, FAILED = "passed", "failed"
_outcomes = {}


def pytest_addoption(parser):
    parser.addoption("--outcomes", type=Path, required=True)


def _function(item):
    return item.nodeid.partition("[")[0]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if _outcomes.get(_function(item), [None])[0] == FAILED:
        pytest.skip("it has failed with other parameters")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    known = _outcomes.get(_function(item), [None])[0]
    if report.failed and known != FAILED:
        cause = call.excinfo.exconly().partition("\n")[0][:150] if call.excinfo else "a message from Qt"
        _outcomes[_function(item)] = [FAILED if _is_a_verdict(call, cause) else "crashed", cause]
    elif report.passed and call.when == "call" and known is None:
        _outcomes[_function(item)] = [PASSED, ""]
    return report


def _is_a_verdict(call, cause):
    """The test itself objected. Any other exception may only mean that the edit broke the program."""
    objections = (AssertionError, pytest.fail.Exception)
    return call.when == "call" and call.excinfo and call.excinfo.errisinstance(objections) and "Timeout (>" not in cause


def pytest_sessionfinish(session):
    session.config.getoption("--outcomes").write_text(json.dumps(_outcomes), encoding="utf-8")
