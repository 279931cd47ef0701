"""Who or what encoded a piece, from a free-text credit."""

import re
from functools import lru_cache

_PREAMBLE = re.compile(
    r"^\W*(?:abc )?(?:(?:transcri|contribut|encod|enter|edit)\w*(?: (?:in)?to abc)?\W*)?(?:by\b)?",
    re.IGNORECASE,
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,? (?=\d)"
_VARIABLE = re.compile(
    rf"\b{_MONTH}|\S*@\S*|<.*|\S+:\S+\.\S+|\d[\d./:-]*(?:st|nd|rd|th)?", re.IGNORECASE
)


@lru_cache(1024)
def encoder_name(credit: str) -> str:
    """The credit without dates, serial numbers and addresses, which differ from piece to piece."""
    credit = credit[:200]
    name = _PREAMBLE.sub("", " ".join(_VARIABLE.sub("", credit).split())).strip(" ,.;:*-\"'()<>#")
    address = re.search(r"[\w.+-]+@[\w.-]+|(?<=://)[\w.-]+", credit)
    return name or (address[0] if address else "")
