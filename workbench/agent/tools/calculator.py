"""Arithmetic in fractions, so that it is exact wherever it can be."""

import math
import operator
import re
import unicodedata
from collections.abc import Callable
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from typing import Any

from workbench.core.tools import ToolResult

Number = Fraction | float  # a float once it is no longer exact

_LONGEST = 10_000
_MOST_BITS = 13_000  # Python prints no more than 4,300 digits
_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[a-z][a-z\d]*|\*\*|//|\S", re.ASCII)
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**", "π": "pi"})
_RAISED = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")


class _UnreadableError(Exception):
    pass


def calculate(expression: str) -> ToolResult:
    try:
        return ToolResult(_written(_Reader(expression).whole()))
    except _UnreadableError as error:
        cause = str(error)
    except ZeroDivisionError:
        cause = "Division by zero."
    except OverflowError:
        cause = "A number is too large to work with."
    except RecursionError:
        cause = "The expression is nested too deeply."
    except ValueError:
        cause = "The result is not a real number."
    return ToolResult(cause, is_error=True)


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _bounded(number: Number | int) -> Number:
    if not isinstance(number, float) and _bits(Fraction(number)) <= _MOST_BITS:
        return Fraction(number)
    if not math.isfinite(number):
        raise OverflowError
    return _not_lost(float(number)) if number else 0.0


def _not_lost(number: float) -> float:
    if not number:
        raise _UnreadableError("A number is too small to work with.")
    return number


def _power(base: Number, exponent: Number) -> Number:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if exponent.denominator == 1 and (_bits(base) - 1) * abs(exponent.numerator) <= _MOST_BITS:
            return base**exponent.numerator
        if exponent == Fraction(1, 2):
            return _root(base)
    return _not_lost(math.pow(base, exponent)) if base else math.pow(base, exponent)


def _root(number: Number) -> Number:
    if isinstance(number, Fraction):
        root = Fraction(math.isqrt(number.numerator), math.isqrt(number.denominator))
        if root * root == number:
            return root
    return math.sqrt(number)


def _round(number: Number, places: Number = Fraction(0)) -> Number:
    """Halves go away from zero, as at school."""
    scale = Fraction(10) ** _whole(places, 1000)
    size = math.floor(abs(Fraction(number)) * scale + Fraction(1, 2)) / scale
    return -size if number < 0 else size


def _whole(number: Number, most: int) -> int:
    if not -most <= number <= most:
        raise OverflowError
    if number != int(number):
        raise _UnreadableError(f"A whole number is needed in place of {_written(number)}.")
    return int(number)


_SUMS: dict[str, Callable[[Any, Any], Number]] = {"+": operator.add, "-": operator.sub}
_PRODUCTS: dict[str, Callable[[Any, Any], Number]] = {
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "round": _round,
    "floor": math.floor,
    "ceil": math.ceil,
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "sqrt": _root,
    "pow": _power,
    "factorial": lambda number: math.factorial(_whole(number, 2000)),
    "exp": math.exp,
    "ln": math.log,
    "log": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
}


class _Reader:
    """Python's own parser would turn 0.1 into a float and refuse 007."""

    def __init__(self, expression: str) -> None:
        if len(expression) > _LONGEST:
            raise _UnreadableError(f"The expression is longer than {_LONGEST} characters.")
        plain = unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", expression)).lower().translate(_SIGNS)
        self._left: list[str] = _TOKEN.findall(" ".join(plain.replace("math.", "").split()).strip("`= "))[::-1]

    def whole(self) -> Number:
        value = self._sum()
        if self._left:
            raise self._unexpected()
        return value

    def _take(self, *tokens: str) -> str | None:
        return self._left.pop() if self._left and self._left[-1] in tokens else None

    def _sum(self) -> Number:
        value = self._product()
        while sign := self._take(*_SUMS):
            value = _bounded(_SUMS[sign](value, self._product()))
        return value

    def _product(self) -> Number:
        value = self._factor()
        while sign := self._take(*_PRODUCTS):
            value = _bounded(_PRODUCTS[sign](value, self._factor()))
        return value

    def _factor(self) -> Number:
        if sign := self._take(*_SUMS):
            return -self._factor() if sign == "-" else self._factor()
        base = self._atom()
        return _bounded(_power(base, self._factor())) if self._take("**") else base

    def _atom(self) -> Number:
        if name := self._take(*_CONSTANTS):
            return _CONSTANTS[name]
        if name := self._take(*_FUNCTIONS):
            return self._call(name)
        if self._take("("):
            value = self._sum()
            self._expect(")")
            return value
        if not self._left or not re.match(r"\.?[0-9]", self._left[-1]):
            raise self._unexpected()
        digits, _, exponent = self._left[-1].partition("e")
        if len(digits) > 3900 or len(exponent) > 5 or abs(int(exponent or 0)) > 3900:
            raise OverflowError
        return _bounded(Fraction(self._left.pop()))

    def _call(self, name: str) -> Number:
        self._expect("(")
        values = [self._sum()]
        while self._take(","):
            values.append(self._sum())
        self._expect(")")
        try:
            return _bounded(_FUNCTIONS[name](*values))
        except TypeError:
            raise _UnreadableError(f"Wrong number of arguments for {name}.") from None

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._unexpected()

    def _unexpected(self) -> _UnreadableError:
        what = f'Unexpected "{self._left[-1][:40]}"' if self._left else "The expression ends too early"
        return _UnreadableError(
            f"{what}. Use numbers without separators, + - * / // % ^, parentheses, pi, e and {', '.join(_FUNCTIONS)}."
        )


def _written(number: Number) -> str:
    if isinstance(number, float):
        return f"{number:.15g}"  # the digits after these are noise
    if number.denominator == 1:
        return str(number.numerator)
    context = Context(prec=60)
    value = context.divide(Decimal(number.numerator), Decimal(number.denominator))
    if not context.flags[Inexact] and value.adjusted() > -30:
        return f"{value:f}"
    if -300 < value.adjusted() < 12:
        return repr(float(number))
    # A float would round away digits of the whole part.
    return f"{value:.6f}" if 0 < value.adjusted() < 50 else f"{Context(prec=16).normalize(value):e}"
