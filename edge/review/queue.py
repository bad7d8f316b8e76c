"""The order of review, one by one and on sheets. What teaches the catalogue most comes first."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import ceil

from edge.match.ranking import MatchVerdict
from edge.store import catalogue, review_queue
from edge.store.database import Store
from edge.store.review_queue import FALSE_SEAL, QueueFilter, Waiting

_ROW, _ROWS = 5, 5  # a sheet fills a desktop's screen
SHEET = _ROW * _ROWS


class SheetKind(StrEnum):
    """Sure matches go before strangers, since they may show that a stranger is a known seal."""

    SURE = "sure"
    STRANGERS = "strangers"
    POSSIBLE = "possible"
    FALSE = "false"


@dataclass
class Group:
    """Sightings for which the model proposes the same."""

    kind: SheetKind
    proposal: int  # an individual, a provisional one, or FALSE_SEAL
    members: list[Waiting]


class Queue:
    """A snapshot of what waits."""

    def __init__(self, store: Store, wanted: QueueFilter) -> None:
        self._store, self._wanted = store, wanted
        self.waiting = review_queue.waiting(store, wanted)
        self._views = set(catalogue.views_shown(store))
        self._company = Counter(sighting.provisional_id for sighting in self.waiting)
        self._company[None] = 1
        self.groups = self._grouped()

    def one_by_one(self, skipped: Sequence[int], taken: Collection[int]) -> list[int]:
        """Those that are `taken` by another reviewer come last, and before them the skipped."""
        skips = {sighting_id: place for place, sighting_id in enumerate(skipped, 1)}
        in_order = sorted(self.waiting, key=self._rank)
        ids = (sighting.id for sighting in in_order)
        return sorted(ids, key=lambda key: (key in taken, skips.get(key, 0)))

    def sheets(self, kind: SheetKind | None, left_out: Collection[int]) -> Iterator[list[Group]]:
        """Small groups share a sheet. Strangers never do, since two groups may be one seal."""
        sheet, room = list[Group](), 0
        # Largest first, which deciding a sheet does not change. The next can so be fetched ahead.
        for part in sorted(self._parts(kind, left_out), key=_precedence):
            cells = _cells(len(part.members))
            if sheet and (cells > room or part.kind != sheet[0].kind):
                yield sheet
                sheet = []
            room = (room if sheet else _cells(SHEET)) - cells
            room = 0 if part.kind == SheetKind.STRANGERS else room
            sheet.append(part)
        if sheet:
            yield sheet

    def _parts(self, kind: SheetKind | None, left_out: Collection[int]) -> Iterator[Group]:
        """No larger than a sheet. A group of strangers is one reviewer's to name."""
        for group in self._false_seals(left_out) if kind == SheetKind.FALSE else self.groups:
            members = [member for member in group.members if member.id not in left_out]
            divided = group.kind == SheetKind.STRANGERS and members != group.members
            if kind in (None, group.kind) and not divided:
                for start in range(0, len(members), SHEET):
                    yield Group(group.kind, group.proposal, members[start : start + SHEET])

    def _rank(self, sighting: Waiting) -> tuple[float, ...]:
        """Strangers, by how many sightings a name would settle. Then a view that its individual
        lacks, then doubtful matches, and last what the catalogue already knows."""
        lesson = (
            sighting.verdict == MatchVerdict.LIKELY_NEW,
            self._is_new_view(sighting),
            sighting.verdict == MatchVerdict.CANNOT_TELL,
            sighting.verdict == MatchVerdict.LIKELY_KNOWN,
            True,
        ).index(True)
        return lesson, -self._company[sighting.provisional_id], -sighting.grade, sighting.id

    def _is_new_view(self, sighting: Waiting) -> bool:
        known = sighting.verdict == MatchVerdict.LIKELY_KNOWN and sighting.view != "unknown"
        return known and (sighting.best_id, sighting.view) not in self._views

    def _grouped(self) -> list[Group]:
        passed_over = review_queue.unticked(self._store)
        new = (member for member in self.waiting if member.verdict == MatchVerdict.LIKELY_NEW)
        strangers = {key for member in new if self._company[key := member.provisional_id] > 1}
        members = defaultdict(list)
        for sighting in sorted(self.waiting, key=lambda sighting: -sighting.score):
            if sighting.confirmed_id or sighting.verdict == MatchVerdict.LIKELY_KNOWN:
                kind, proposal = SheetKind.SURE, sighting.confirmed_id or sighting.best_id
            elif sighting.provisional_id in strangers:
                kind, proposal = SheetKind.STRANGERS, sighting.provisional_id
            elif sighting.verdict == MatchVerdict.CANNOT_TELL:
                kind, proposal = SheetKind.POSSIBLE, sighting.best_id
            else:
                continue
            if sighting.verdict and proposal and (sighting.id, proposal) not in passed_over:
                members[kind, proposal].append(sighting)
        groups = [Group(*key, members[key]) for key in members]
        for group in groups:
            if group.kind == SheetKind.STRANGERS:
                group.members.sort(key=lambda sighting: (-sighting.grade, sighting.id))
        return groups

    def _false_seals(self, left_out: Collection[int]) -> list[Group]:
        most = 2 * SHEET + len(left_out)
        unlikely = review_queue.least_like_seals(self._store, self._wanted, most)
        members = [
            Waiting(sighting_id, None, 0, None, None, None, score, None, None, "unknown")
            for sighting_id, score in unlikely
        ]
        return [Group(SheetKind.FALSE, FALSE_SEAL, members)]


def _precedence(group: Group) -> tuple[int, int, int]:
    return list(SheetKind).index(group.kind), -len(group.members), group.proposal


def _cells(sightings: int) -> int:
    """The catalogue's photos take a column, and a group of several rows has them to itself."""
    return sightings + 1 if sightings <= _ROW else ceil(sightings / _ROW) * (_ROW + 1)
