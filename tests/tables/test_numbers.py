import math

import pytest

from musfeat.tables.numbers import NotANumber, are_many_numbers, numbers_of


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1756", "-3", "\N{MINUS SIGN}2.5", "1e3", "85 %"], [1756, -3, -2.5, 1000, 85]),
        (["3,5", "1,756", "0,125"], [3.5, 1.756, 0.125]),
        (["1,756", "2.5"], [1756, 2.5]),
        (["1,756", "1,000,000"], [1756, 1e6]),
        (["1.234,5", "1.756"], [1234.5, 1756]),
        (["1,234.567", "2,000"], [1234.567, 2000]),
        (["1.756", "2.125"], [1.756, 2.125]),
        (["2/7/2000", "31/12/1999", "2 July 2000"], [2000.5, 1999.997, 2000.5]),
        (["7/2/2000", "12/31/1999", "\uff11\uff12"], [2000.5, 1999.997, 12]),
        (["1 756", "1'756"], [1756, 1756]),
        (["1900-01-01", "2.7.2000", "2000/07/02/", "1756///"], [1900, 2000.5, 2000.5, 1756]),
    ],
)
def test_numbers_as_people_type_them(texts, expected):
    assert list(numbers_of(texts).values()) == pytest.approx(expected)


def test_unknown_values_are_missing():
    assert all(map(math.isnan, numbers_of(["", "?", "NA", "unknown", "-"]).values()))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("1,756", "could be 1756 or 1.756"),
        *((text, "not a number") for text in ("c. 1500", "1756-1791", "2²", "inf", "1_0")),
        ("01/02/1800", "its day or its month first"),
        ("1800-13-01", "not a number"),
        ("1e99", "too large"),
    ],
)
def test_anything_else_is_refused(text, problem):
    with pytest.raises(NotANumber, match=problem):
        numbers_of(["7", text])


def test_ten_digits_are_classes_and_twenty_years_are_not():
    assert not are_many_numbers([str(n) for n in range(10)])
    assert are_many_numbers([str(n) for n in range(1700, 1720)])
