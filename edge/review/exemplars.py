"""Which frames of an individual's confirmed sightings are in the catalogue.

Each view keeps a few, so the catalogue does not grow with every confirmation. The choice follows
from the decisions in force, so that Undo brings back a frame that was displaced.
"""

from collections import defaultdict
from collections.abc import Iterable

from edge.store import catalogue
from edge.store.catalogue import Exemplar
from edge.store.database import Store

MOST_OF_A_VIEW = 6
# What a frame is still worth beside a chosen one of the same year, day or sighting.
_SAME_YEAR, _SAME_DAY, _SAME_SIGHTING = 0.8, 0.6, 0.7


def choose_exemplars(store: Store, individual_ids: Iterable[int]) -> None:
    """Enrolled photos are never displaced, and do not count."""
    for individual_id in individual_ids:
        by_view = defaultdict(list)
        for exemplar in catalogue.exemplars_of(store, individual_id):
            by_view[exemplar.view].append(exemplar)
        for view, exemplars in by_view.items():
            wanted = best_and_most_varied([frame for frame in exemplars if not frame.removed])
            for exemplar in exemplars:
                if exemplar.photo_id and exemplar not in wanted:
                    catalogue.delete_photo(store, exemplar.photo_id)
                elif not exemplar.photo_id and exemplar in wanted:
                    catalogue.add_exemplar(store, individual_id, exemplar, view)


def best_and_most_varied(exemplars: list[Exemplar]) -> list[Exemplar]:
    """Of equals the earlier is kept, so that the set seldom changes."""
    left = {place: round(exemplar.grade, 1) + 0.01 for place, exemplar in enumerate(exemplars)}
    chosen: list[Exemplar] = []
    while left and len(chosen) < MOST_OF_A_VIEW:
        del left[best := max(left, key=left.__getitem__)]
        chosen.append(exemplars[best])
        for place in left:
            left[place] *= _novelty(exemplars[place], exemplars[best])
    return chosen


def _novelty(exemplar: Exemplar, chosen: Exemplar) -> float:
    first, second = exemplar.taken_at or "", chosen.taken_at or ""
    novelty = _SAME_YEAR if first[:4] == second[:4] else 1.0
    novelty *= _SAME_DAY if first[:10] == second[:10] else 1
    return novelty * (_SAME_SIGHTING if exemplar.decision_id == chosen.decision_id else 1)
