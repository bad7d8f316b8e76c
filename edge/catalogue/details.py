"""What a lab knows of an individual, as people type it."""

import re
from collections.abc import Iterable, Mapping

from edge.parsing.tables import plain_heading
from edge.parsing.typed import parse_moment
from edge.store.individuals import DETAILS
from edge.text import name_key, printable, tidy_name

DEAD = "dead"  # on an unknown date
YEAR = re.compile(r"(19|20)\d\d")
MOST_DETAIL_LENGTH = 10_000
_SEXES = {
    "female": ("f", "naaras", "самка", "♀"),
    "male": ("m", "uros", "самец", "♂"),
    "": ("?", "u", "unknown"),
}
_DEATHS = {
    DEAD: ("yes", "y", "x", "true", "died", "deceased", "kuollut", "kyllä"),
    "": ("no", "n", "false", "alive", "unknown", "elossa", "ei"),
}
# The other columns that a lab's own field would stand beside in a report.
_TAKEN = "individual file view date place aliases outline frame sightings lastseen takenat"


def spelt(words: Mapping[str, tuple[str, ...]], text: str) -> str | None:
    """Our word, if the text is that word or another spelling of it."""
    return next((word for word, others in words.items() if name_key(text) in (word, *others)), None)


def field_named(heading: str, fields: Iterable[str]) -> str:
    """The lab's own field under this heading, spelt as among `fields` if it is there."""
    name = tidy_name(heading)[:100]
    if plain_heading(name) in (*_TAKEN.split(), *map(plain_heading, DETAILS)):
        name = f"lab {name}"
    return next((field for field in fields if name_key(field) == name_key(name)), name)


def parse_detail(field: str, typed: str) -> str:
    """The value to store, which is empty for none. A ValueError says what is wrong with it."""
    text = printable("\n".join(map(tidy_name, typed.strip().splitlines())))
    if len(text) > MOST_DETAIL_LENGTH:
        raise ValueError(f"it is over the limit of {MOST_DETAIL_LENGTH:,} characters")
    if field == "notes" or field not in DETAILS:
        return text
    if field == "sex":
        if (sex := spelt(_SEXES, text)) is None:
            raise ValueError(f"'{text}' is neither female nor male")
        return sex
    if name_key(text) in ("", "unknown"):
        return ""
    if field == "mother":
        return tidy_name(text)
    if field == "death" and (death := spelt(_DEATHS, text)) is not None:
        return death
    if YEAR.fullmatch(year := re.sub(r"[.,]0+$", "", text)):
        return year
    if field == "death":
        return parse_moment(text).date().isoformat()
    try:
        return str(parse_moment(text).year)
    except ValueError:
        raise ValueError(f"'{text}' is not a year, such as 2011") from None


def in_words(details: Mapping[str, str]) -> str:
    """For the history."""
    return ", ".join(
        f"{field.replace('_', ' ')} {shortened(value) or 'cleared'}"
        for field, value in details.items()
    )


def shortened(text: str) -> str:
    return tidy_name(text) if len(text) <= 60 else f"{tidy_name(text[:57])}..."
