"""Parses an answer as a language. Nothing in it is run, and nothing that it names is read."""

import ast
import textwrap
from collections.abc import Callable
from xml.parsers import expat

from workbench.core.i18n import tr
from workbench.evaluation.checks.findings import Finding, clipped

_Fault = tuple[int | None, str]  # the line and the cause


def is_python(text: str) -> Finding:
    return _parses("Python", _python_fault, text)


def is_xml(text: str) -> Finding:
    return _parses("XML", _xml_fault, text)


def is_turtle(text: str) -> Finding:
    return _parses("Turtle", _turtle_fault, text)


def _parses(language: str, find_fault: Callable[[str], _Fault | None], text: str) -> Finding:
    if not text.strip():  # which Python and Turtle allow
        return Finding(False, tr("the answer is empty"))
    try:
        fault = find_fault(text)
    except ValueError as error:  # a NUL, or half an emoji
        fault = None, str(error)
    if fault is None:
        return Finding(True, tr("must not be valid {language}", language=language))
    line, cause = fault[0], clipped(fault[1], 200)
    if text.lstrip().startswith("```"):
        cause = tr("it is in a code block, which the check can extract first")
    if line is None:
        return Finding(False, tr("not valid {language}: {cause}", language=language, cause=cause))
    return Finding(False, tr("not valid {language} at line {line}: {cause}", language=language, line=line, cause=cause))


def _python_fault(text: str) -> _Fault | None:
    try:
        ast.parse(textwrap.dedent(text))
    except SyntaxError as error:
        return error.lineno, error.msg
    return None


def _xml_fault(text: str) -> _Fault | None:
    # Without a handler for them, expat loads no external entity or DTD.
    parser, document = expat.ParserCreate(namespace_separator=" "), text.lstrip()
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        return error.lineno + text.count("\n", 0, len(text) - len(document)), expat.ErrorString(error.code)
    return None


def _turtle_fault(text: str) -> _Fault | None:
    from rdflib import Graph
    from rdflib.plugins.parsers.notation3 import BadSyntax

    try:
        Graph().parse(data=text + "\n", format="turtle", publicID="file:///")
    except BadSyntax as error:
        # Its own count of lines also counts those that it reads twice.
        line = error._str.decode().count("\n", 0, error._i) + 1 if error._i >= 0 else None
        return line and min(line, text.rstrip().count("\n") + 1), error._why
    except (AssertionError, AttributeError, IndexError):  # how rdflib meets an open string or an N3 variable
        return None, tr("a statement is incomplete or malformed")
    return None
