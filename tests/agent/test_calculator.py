import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.agent.tools.calculator import calculate


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("878+123*121-1233/234+123", "15878.73076923077"),
        ("0.1+0.2", "0.3"),
        ("1/3*3", "1"),
        ("2^100 + 1", "1267650600228229401496703205377"),
        ("10**20 + 0.25", "100000000000000000000.25"),
        ("10**20 / 3", "33333333333333333333.333333"),
        ("10**400 / 3", "3.333333333333333e+399"),
        ("-2^2 + 2^3^2 + 2**-1", "508.5"),
        ("（６ × 07） ÷ 4 − 1e-3 =", "10.499"),
        ("-7 // 2 + 7.5 % 2", "-2.5"),
        ("3² + 2⁻¹", "9.5"),
        ("sqrt(2)^2", "2"),
        ("sqrt(10^60) + 1", "1" + "0" * 29 + "1"),
        ("round(2.675, 2) + round(-0.5)", "1.68"),
        ("max(1, abs(-4)) + factorial(3) + floor(pi) + ln(e)", "14"),
        ("round(1.0001^100000)", "22015"),
        ("(-1)^(10^100)", "1"),
    ],
)
def test_results(expression, result):
    assert calculate(expression) == (result, False)


@pytest.mark.parametrize(
    ("cause", "expressions"),
    [
        ("zero", ["1/0", "1//0", "1%0", "0^-1", "1/(0.1+0.2-0.3)"]),
        ("too large", ["9^9^9", "1e999999999", "factorial(10^9)", "10^3000*10^3000", "round(1, 10^9)", "9" * 5000]),
        ("too small", ["0.5^(10^9)"]),
        ("real number", ["sqrt(-1)", "(-8)^0.3", "ln(0)"]),
        ("Unexpected", ["1,000", "2 3", "open('x')", "1)", "1.2.3"]),
        ("too early", ["", "1+", "(1"]),
        ("arguments", ["sqrt(1, 2)"]),
        ("whole number", ["factorial(1.5)"]),
        ("deeply", ["(" * 5000]),
        ("longer", ["1+" * 6000]),
    ],
)
def test_errors_are_results(cause, expressions):
    for expression in expressions:
        text, is_error = calculate(expression)
        assert is_error and cause in text, expression


@given(st.integers(), st.integers(), st.integers().filter(bool))
def test_integers_are_exact(a, b, c):
    assert calculate(f"{a} - {b} * {a} // {c} + {b} % {c} + {a} / {c} * {c}").text == str(a - b * a // c + b % c + a)
