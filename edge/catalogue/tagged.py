"""Which of a photo's keywords name its individuals."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from edge.catalogue.words import could_be_a_name, is_numbered
from edge.media.keywords import Keyword
from edge.parsing.tables import plain_heading
from edge.text import name_key, tidy_name

_GROUPS = ("individual", "individuals", "individualid", "id", "sealid", "yksilö", "yksilöt")


def names_in_keywords(
    keywords: Mapping[Path, list[Keyword]],
    group: str | None,
    known: Collection[str],
    is_named_otherwise: Callable[[Path], bool],
) -> dict[Path, list[str]]:
    """A keyword under `group`, such as Individual|Phs001, is a name. Where no photo has such a
    keyword, one counts if it is a known name or a number such as Phs001, or if it is all that
    tells the photo from the others."""
    groups = [plain_heading(group)] if group else _GROUPS
    grouped = {path: _under(groups, tags) for path, tags in keywords.items()}
    if group or any(grouped.values()):
        return {path: names for path, names in grouped.items() if names}
    plain = {
        path: list(dict.fromkeys(filter(could_be_a_name, (tidy_name(word[-1]) for word in tags))))
        for path, tags in keywords.items()
        if tags
    }
    sets = [set(words) for words in plain.values()]
    shared = set.intersection(*sets) if any(words != sets[0] for words in sets) else set()
    named = {}
    for path, words in plain.items():
        unshared = [word for word in words if word not in shared]
        named[path] = [word for word in words if name_key(word) in known] or list(
            filter(is_numbered, unshared)
        )
        if not named[path] and len(unshared) == 1 and not is_named_otherwise(path):
            named[path] = unshared
    return {path: names for path, names in named.items() if names}


def _under(groups: Collection[str], keywords: list[Keyword]) -> list[str]:
    levels = (keyword if keyword[1:] else re.split("[/:=]", keyword[0]) for keyword in keywords)
    names = (tidy_name(name) for *above, name in levels if {*groups} & {*map(plain_heading, above)})
    return list(dict.fromkeys(filter(None, names)))
