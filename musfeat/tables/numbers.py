"""Numbers from a column of text, for a target or a meta column: as typed, or as dates."""

import calendar
import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date, datetime

_UNKNOWN = re.compile(r"|[-\u2013\u2014.?]+|n/?a|nan|none|null|unknown|n\.d\.", re.IGNORECASE)
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS = {
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_DATES = (
    re.compile(r"(?P<y>\d{4})([-/])(?P<m>\d\d?)\2(?P<d>\d\d?)(/|[ T][\d:.]+)?"),
    re.compile(r"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?(?P<y>\d{4})"),
    # Humdrum leaves out the month and day that are not known, as in 1756///.
    re.compile(r"(?P<y>\d{4})/(?:(?P<m>\d\d?)/)?/*"),
)
_SLASHED = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})")
_MONTH_NAMED = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y")
_WIDE = re.compile("[\uff01-\uff5e]+")
_LARGEST = 1e30
_MOST_NUMBERED_CLASSES = 12


class NotANumber(ValueError):
    """`text` cannot be read as one number. The message says why, and what to write."""

    def __init__(self, text: str, problem: str) -> None:
        super().__init__(problem)
        self.text = text


def numbers_of(texts: Iterable[str]) -> dict[str, float]:
    """The number that each text of a column stands for, or NaN where it is unknown.

    A date becomes a year with a fraction. Whether a comma marks decimals or thousands is decided
    for the whole column.
    """
    plain = {text: _plain(text) for text in dict.fromkeys(texts)}
    plain |= _slashed_dates(plain)
    mark = _thousands_mark(plain.values())
    return {text: _number(text, own, mark) for text, own in plain.items()}


def are_many_numbers(labels: Collection[str]) -> bool:
    """Whether these distinct labels look like a measured quantity rather than like classes."""
    numeric = sum(
        bool(_NUMBER.fullmatch(label.replace(",", "")) or _year(label)) for label in labels
    )
    return numeric > max(_MOST_NUMBERED_CLASSES, 0.8 * len(labels))


def _plain(text: str) -> str:
    # Only wide forms are folded: Unicode would also make 22 of 2².
    text = _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    text = text.replace("\N{MINUS SIGN}", "-").removesuffix("%").strip()
    return _SPACED_THOUSANDS.sub("", text)


def _slashed_dates(plain: dict[str, str]) -> dict[str, str]:
    """Dates such as 13/03/1800, rewritten with the year first. A day above 12 shows the order."""
    dates = {text: found for text, own in plain.items() if (found := _SLASHED.fullmatch(own))}
    days = {place for found in dates.values() for place in (1, 2) if int(found[place]) > 12}
    if dates and len(days) != 1:
        raise NotANumber(
            next(iter(dates)), "may have its day or its month first; write dates as 1756-01-27"
        )
    day = min(days, default=1)
    return {text: f"{found[3]}-{found[3 - day]}-{found[day]}" for text, found in dates.items()}


def _thousands_mark(texts: Collection[str]) -> str:
    """ "," or ".", or "" if no value shows which of the two the column uses for thousands."""
    numeric = [text for text in texts if re.fullmatch(r"[-+\d.,]*\d", text) and not _year(text)]
    for mark, other in (".,", ",."):
        for text in numeric:
            grouped = _THOUSANDS[mark].fullmatch(text) and text.count(mark) > 1
            if grouped or (other in text and not _THOUSANDS[other].fullmatch(text)):
                return mark
    return "," if any("." in text and "," in text for text in numeric) else ""


def _number(text: str, plain: str, thousands: str) -> float:
    if _UNKNOWN.fullmatch(plain):
        return float("nan")
    if year := _year(plain):
        return year
    if thousands and _THOUSANDS[thousands].fullmatch(plain):
        plain = plain.replace(thousands, "")
    elif not thousands and _THOUSANDS[","].fullmatch(plain):
        whole, decimal = plain.replace(",", ""), plain.replace(",", ".")
        raise NotANumber(text, f"could be {whole} or {decimal}; write it as one of those")
    plain = plain.replace(",", ".")
    if not _NUMBER.fullmatch(plain):
        raise NotANumber(
            text,
            "is not a number; write one number, a date as 1756-01-27, or ? if it is unknown "
            "(for categories, use --label)",
        )
    if abs(number := float(plain)) > _LARGEST:
        raise NotANumber(text, f"is too large; the limit is {_LARGEST:g}")
    return number


def _year(text: str) -> float | None:
    """A date as a year with a fraction, or None if the text is not a date."""
    found = next(filter(None, (form.fullmatch(text) for form in _DATES)), None)
    if not found:
        for form in _MONTH_NAMED if re.search(r"[A-Za-z]{3}.*\d{4}$", text) else ():
            with suppress(ValueError):
                return _year(datetime.strptime(text, form).date().isoformat())
        return None
    year, month, day = (int(found.groupdict().get(part) or 1) for part in "ymd")
    try:
        days = date(year, month, day).timetuple().tm_yday - 1
    except ValueError:
        return None
    return year + days / (365 + calendar.isleap(year))
