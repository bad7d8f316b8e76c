"""Work out what people's renames and merges mean for each individual."""

from collections import defaultdict
from dataclasses import replace

from edge.errors import EdgeError
from edge.review.agreement import Agreement
from edge.store import decisions, individuals
from edge.store.database import Store
from edge.store.disagreements import NAMES, save_disagreements
from edge.text import name_key


def settle_names(store: Store) -> list[str]:
    """Replay renames and merges. Returns the checksums of photos whose seals changed individual."""
    before = {known.id: known for known in individuals.ever_named(store)}
    names = {known.id: known.first_name for known in before.values()}
    successors = {known_id: known_id for known_id in before}
    renames: dict[int, dict[int, str]] = defaultdict(dict)
    for decision in decisions.on_names(store):
        subject = decision.individual_id or 0
        if decision.into_id:
            old, new = successors[subject], successors[decision.into_id]
            successors = {key: new if now == old else now for key, now in successors.items()}
        else:
            names[subject] = renames[subject][decision.id] = str(decision.value)
    # An individual needs a name, so a disputed name is the latest until a person decides again.
    agreement = Agreement(store)
    for proposed in renames.values():
        agreement.holding(proposed)
    save_disagreements(store, NAMES, agreement.disputed)
    in_use = {successors[known_id] for known_id in individuals.ids_in_use(store)}
    changed = []
    for known in before.values():
        name, successor = names[known.id], successors[known.id]
        key = name_key(name) if known.id in in_use else None
        same_as = None if successor == known.id else successor
        if (name, key, same_as) != (known.name, known.name_key, known.same_as):
            changed.append(replace(known, name=name, name_key=key, same_as=same_as))
            individuals.save_name(store, replace(known, name_key=None))  # two may swap names
    for known in changed:
        if known.name_key is not None and individuals.called(store, known.name):
            raise EdgeError(f"two individuals would be called {known.name}. Rename either first")
        individuals.save_name(store, known)
    moved = [known.id for known in changed if known.same_as != before[known.id].same_as]
    return individuals.checksums_showing(store, moved)
