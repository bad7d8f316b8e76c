"""Which individual a name means, and which name a new one gets."""

import re
from collections import Counter

from edge.errors import EdgeError
from edge.store import individuals
from edge.store.database import Store
from edge.store.individuals import Individual
from edge.text import name_key, tidy_name

_NUMBERED = re.compile(r"(\D*)(\d{1,5})")


def find_individual(store: Store, name: str) -> Individual | None:
    """By name, alias or any former name, in any letter case."""
    if (named := individuals.called(store, name)) and not named.provisional:
        return named
    return current_individual(store, ids_by_name(store).get(name_key(name), 0))


def ids_by_name(store: Store) -> dict[str, int]:
    """Every name that finds an individual, as its `name_key`."""
    return {name_key(name): known_id for known_id, name in individuals.all_names(store)}


def individual_named(store: Store, name: str) -> Individual:
    if known := find_individual(store, name):
        return known
    raise EdgeError(f"no individual is called {tidy_name(name)}")


def current_individual(store: Store, individual_id: int) -> Individual | None:
    """None once it is merged away or withdrawn."""
    individual = individuals.get_individual(store, individual_id)
    return individual if individual and individual.name_key is not None else None


def require_free(store: Store, name: str, except_for: int | None = None) -> None:
    if not name_key(name):
        raise EdgeError("the individual's name is empty")
    holder = find_individual(store, name) or individuals.called(store, name)
    if holder and holder.id != except_for:
        raise EdgeError(f"the name {tidy_name(name)} is taken by {holder.name}")


def add_individual(store: Store, name: str) -> Individual:
    require_free(store, name)
    return individuals.insert_individual(store, name)


def next_name(store: Store) -> str | None:
    """The next of the lab's commonest series, such as Phs452. A former name's number stays used.
    One name starts a series only if it has three digits, since Lumi2 is no series."""
    names = (_NUMBERED.fullmatch(name) for _, name in individuals.all_names(store))
    numbered = [(match[1], match[2]) for match in names if match]
    for series, members in Counter(name_key(prefix) for prefix, _ in numbered).most_common():
        prefix, digits = max(
            (name for name in numbered if name_key(name[0]) == series),
            key=lambda name: int(name[1]),
        )
        if members > 1 or len(digits) == 3:
            return f"{prefix}{int(digits) + 1:0{len(digits)}}"
    return None
