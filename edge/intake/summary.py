"""All that there is to say of one import, for commands, pages and scripts alike."""

from dataclasses import asdict, dataclass
from typing import Any

from edge.intake.banner_dates import GUESSED
from edge.intake.wipe_status import CardState, WipeStatus, wipe_status
from edge.intake.workspace import Workspace
from edge.media.listing import is_discarded
from edge.store import cameras, tallies, times, versions
from edge.store.cameras import SceneOnCard
from edge.store.imports import STATES, Import, get_import
from edge.store.tallies import ClockFlag, FiledElsewhere, PhotoTally, Trouble
from edge.store.times import TimeNote
from edge.text import storable


@dataclass(frozen=True)
class CardSummary:
    import_id: int
    source: str
    station: str | None
    question: str | None  # why it has no station
    scenes: list[SceneOnCard]  # more than one, or none
    other_stations: dict[str, int]  # photos, if it was divided
    withdrawn: bool
    kind: str
    started_at: str
    state: CardState
    present: bool
    safe_to_wipe: bool
    verdict: str  # the state in words, with the next step
    can_close: bool
    copies: int
    second_copy: str | None
    files: dict[str, int]  # `found`, and the five counts that add up to it
    not_copied: int
    photos: PhotoTally
    troubles: list[Trouble]
    not_analysed: list[str]
    discarded: list[str]  # archived from trash and system folders, and not analysed
    elsewhere: list[FiledElsewhere]
    versions: int  # files that show a photo which is stored already, with other metadata
    clock: list[ClockFlag]
    time_notes: list[TimeNote]  # on photos that are undated, or dated by a guess

    @property
    def failed_to_copy(self) -> list[Trouble]:
        return [trouble for trouble in self.troubles if not trouble.archived]

    @property
    def damaged(self) -> list[Trouble]:
        """The archive has these as they are on the card, but they cannot be analysed."""
        return [trouble for trouble in self.troubles if trouble.archived]

    def as_json(self) -> dict[str, Any]:
        return asdict(
            self,
            dict_factory=lambda items: {key.removesuffix("_id"): value for key, value in items},
        )


def card_summary(
    workspace: Workspace, source: Import, status: WipeStatus | None = None
) -> CardSummary:
    """Without a `status`, the card and the archive are looked at again to reach one."""
    store = workspace.store
    status = status or wipe_status(workspace, source)
    files = tallies.files_by_state(store, source.id)
    files["waiting"] += get_import(store, source.id).unsettled  # the look may have found more
    others = [storable(path) for path in tallies.not_analysed(store, source.id)]
    whole = status.state in ("safe", "replaced")
    return CardSummary(
        import_id=source.id,
        source=storable(str(source.source)),
        station=source.station,
        question=source.question,
        scenes=cameras.scenes_in_doubt(store, source.id),
        other_stations=cameras.stations_of(store, source.id),
        withdrawn=source.withdrawn,
        kind=source.kind,
        started_at=source.started_at,
        state=status.state,
        present=status.present,
        safe_to_wipe=status.safe,
        verdict=str(status),
        can_close=status.can_close,
        copies=0 if not whole else 2 if source.second_copy else 1,
        second_copy=source.second_copy,
        files={"found": files.total()} | {state: files[state] for state in STATES},
        not_copied=status.not_copied,
        photos=tallies.photos_of_import(store, source.id),
        troubles=tallies.troubles(store, source.id),
        not_analysed=[path for path in others if not is_discarded(path)],
        discarded=[path for path in others if is_discarded(path)],
        elsewhere=tallies.filed_elsewhere(store, source.id),
        versions=versions.count_versions(store, source.id),
        clock=tallies.clock_flags(store, source.id),
        time_notes=times.notes_on(store, source.id, GUESSED),
    )
