"""Which individual a name means."""

from edge.errors import EdgeError
from edge.store import individuals
from edge.store.database import Store
from edge.store.individuals import Individual
from edge.text import name_key, tidy_name


def find_individual(store: Store, name: str) -> Individual | None:
    """By name, alias or former name, in any letter case."""
    if (named := individuals.called(store, name)) and not named.provisional:
        return named
    for known in individuals.with_other_names(store):
        if name_key(name) in map(name_key, [known.name, known.first_name, *known.aliases]):
            return current_individual(store, known.same_as or known.id)
    return None


def current_individual(store: Store, individual_id: int) -> Individual | None:
    """None once it is merged away or withdrawn."""
    individual = individuals.get_individual(store, individual_id)
    return individual if individual and individual.name_key is not None else None


def require_free(store: Store, name: str, except_for: int | None = None) -> None:
    holder = find_individual(store, name) or individuals.called(store, name)
    if holder and holder.id != except_for:
        raise EdgeError(f"the name {tidy_name(name)} is taken by {holder.name}")


def add_individual(store: Store, name: str) -> Individual:
    require_free(store, name)
    return individuals.insert_individual(store, name)
