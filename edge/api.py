"""The jobs of the `edge` command, for scripts and notebooks. docs/python.md has examples."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, Self

from PIL import Image

from edge.analysis.comparison import Comparison, best_pair, compare_photos, stored_side
from edge.analysis.inspection import NamedCandidate, PhotoResult, inspect_photos
from edge.analysis.known import open_catalogue
from edge.analysis.models import Models
from edge.analysis.once import catch_up, run_cards
from edge.analysis.redo import Reanalysis, reanalyse_photos
from edge.analysis.worker import restoring_threads
from edge.catalogue.enrolment import Enrolment, enroll_from, rehearse
from edge.catalogue.entries import Hints
from edge.catalogue.partners import PartnerComparison, compare_with_partner
from edge.config import Config, load_config, overridden
from edge.drawing import LONGEST_SIDE, Pictured, draw_outlines
from edge.errors import EdgeError
from edge.evaluate.record import Record, measure_record
from edge.intake.assignment import assign_import, assign_photos
from edge.intake.plan import PlannedImport, cards_in, plan_imports
from edge.intake.summary import CardSummary, card_summary
from edge.media.video import read_frames
from edge.reports.formats import write_report
from edge.reports.request import Request, period_of, selection_of
from edge.reports.tables import table_named
from edge.review import sightings as deciding
from edge.review import times
from edge.review.evidence import evidence_for
from edge.review.learning import Refitting, refit_judge, undo_refit
from edge.review.recalibration import Recalibration, recalibrate
from edge.review.reviewer import Reviewer, found
from edge.review.upkeep import Catalogue
from edge.review.workspace import open_workspace
from edge.store import catalogue, detections, notes, poses, queue, review, sightings
from edge.store.detections import StoredDetection
from edge.store.imports import all_imports
from edge.store.sightings import NamedMatch
from edge.store.sightings import Sighting as StoredSighting
from edge.text import tidy_name
from edge.vocabulary import NOT_A_SEAL, SEAL

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Day = date | str | None


def detect(paths: Paths, **settings: Any) -> list[PhotoResult]:
    """Count and outline the seals in files or folders. Nothing is stored."""
    return list(inspect_photos(overridden(load_config(), settings), _existing(paths)))


def compare(
    first: PathLike, second: PathLike, cut_outs: bool = False, **settings: Any
) -> Comparison:
    """The keypoints that match between two photos. Of several seals, the best pair is taken."""
    models = Models.of(overridden(load_config(), settings))
    return compare_photos(models, _existing([first, second]), cut_outs)


def open(data: PathLike | None = None, **settings: Any) -> "DataFolder":
    """Open or create a data folder. Without `data`, it is the folder that the commands use."""
    return DataFolder(overridden(load_config(None if data is None else Path(data)), settings))


@dataclass
class Sighting(Pictured):
    """One seal during one haul-out."""

    id: int
    uid: str  # the same on every machine; the reports' column `sighting`
    station: str | None
    first_at: str | None
    last_at: str | None
    frames: int
    photo: str  # where its best frame came from
    review: str
    individual: str | None  # whom a person has confirmed it as
    view: str
    verdict: str | None
    reason: str | None
    notes: str
    tags: list[str]
    candidates: list[NamedCandidate]
    _best: StoredDetection = field(repr=False, compare=False)
    _file: Path = field(repr=False, compare=False)

    def picture(self) -> Image.Image:
        _, picture = next(read_frames(self._file, LONGEST_SIDE, only={self._best.frame}))
        caption = self.individual or f"sighting {self.id}"
        return draw_outlines(picture, [(SEAL, self._best.points, caption)])


class DataFolder:
    """Use it in a `with` block, or `close` it. Commands and the service may run meanwhile."""

    def __init__(self, config: Config) -> None:
        self._workspace = open_workspace(config)
        self._store = self._workspace.store
        self.catalogue = Catalogue(self._workspace)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.__exit__()

    @restoring_threads()
    def enroll(
        self,
        source: PathLike,
        cut_outs: bool = False,
        dry_run: bool = False,
        columns: Mapping[str, str] = {},
        layout: str | None = None,
        keyword: str | None = None,
    ) -> Enrolment:
        """Add known seals from a folder of photos, a table or a COCO file, like `edge enroll`."""
        job = _existing(source)[0], cut_outs, Hints(dict(columns), layout, keyword)
        if dry_run:
            return rehearse(self._workspace.config, self._workspace.apply_decisions, *job)
        return enroll_from(self._workspace, *job)

    @restoring_threads()
    def compare_with(
        self,
        partner: PathLike,
        cut_outs: bool = False,
        columns: Mapping[str, str] = {},
        layout: str | None = None,
        keyword: str | None = None,
    ) -> PartnerComparison:
        """The animals that a partner's catalogue shares with ours, which stays as it is."""
        hints = Hints(dict(columns), layout, keyword)
        return compare_with_partner(self._workspace, _existing(partner)[0], cut_outs, hints)

    @restoring_threads()
    def run(
        self, paths: Paths, station: str | None = None, survey: bool = False, in_place: bool = False
    ) -> list[CardSummary]:
        """Import photos, count and outline the seals, and propose who they are."""
        return run_cards(self._workspace, _existing(paths), station, survey, in_place)

    def plan(
        self, paths: Paths, station: str | None = None, survey: bool = False
    ) -> list[PlannedImport]:
        """The imports and stations that `run` would give. Nothing is stored."""
        cards = cards_in(self._workspace, _existing(paths), station, survey)
        return plan_imports(self._workspace, cards, in_place=False)

    def imports(self) -> list[CardSummary]:
        """Every import, and whether its card is safe to wipe."""
        return [card_summary(self._workspace, source) for source in all_imports(self._store)]

    @restoring_threads()
    def assign(
        self, import_id: int, station: str, first: str | None = None, last: str | None = None
    ) -> int:
        """Move an import, or its photos from `first` to `last`. Returns how many moved."""
        if not tidy_name(station):
            raise EdgeError("`station` is empty. Give the name of the station")
        if first or last:
            moved = assign_photos(self._workspace, import_id, station, first, last)
        else:
            moved = assign_import(self._workspace, import_id, station)
        catch_up(self._workspace)
        return moved

    @restoring_threads()
    def identify(self, paths: Paths, cut_outs: bool = False) -> list[PhotoResult]:
        """Like `edge.detect`, with candidates from the catalogue. Nothing is stored."""
        known = open_catalogue(self._workspace)
        return list(inspect_photos(self._workspace.config, _existing(paths), known, cut_outs))

    @restoring_threads()
    def reanalyse(self, station: str | None = None, everything: bool = False) -> Reanalysis:
        """Bring results and candidates up to date with the models, settings and catalogue."""
        return reanalyse_photos(self._workspace, None, station, everything)

    def sightings(self) -> list[Sighting]:
        """By station and time, without those that a person or a refit has dismissed."""
        with self._store.reading():
            return list(map(self._sighting, review.all_sightings(self._store)))

    def confirm(self, sighting: int | str, individual: str, by: str, new: bool = False) -> int:
        """Say who a sighting is, by its `id` or `uid`. Returns the decision, for `undo`."""
        return deciding.confirm_as(self._reviewer(by), self._seen(sighting), individual, new)

    def dismiss(self, sighting: int | str, by: str) -> int:
        """Say that a sighting is not a seal. Returns the decision, for `undo`."""
        return deciding.set_aside(self._reviewer(by), self._seen(sighting), NOT_A_SEAL)

    def undo(self, decision: int, by: str) -> None:
        self._reviewer(by).undo(decision)
        self._refile()

    def set_time(
        self,
        import_id: int,
        photo: str,
        taken_at: date | str,
        by: str,
        first: str | None = None,
        last: str | None = None,
    ) -> int:
        """Say when a photo was taken. All that share its wrong clock move with it, or else the
        photos from `first` to `last`. Returns the decision, for `undo`."""
        photo_id = times.photo_named(self._store, import_id, photo)
        when = times.read_time(str(taken_at))
        decision = times.set_time(self._reviewer(by), photo_id, when, first, last)
        self._refile()
        return decision

    def set_details(
        self,
        import_id: int,
        photos: str | Iterable[str] = (),
        *,
        by: str,
        taken_at: Day = None,
        place: str = "",
        position: tuple[float, float] | None = None,
        photographer: str = "",
    ) -> int:
        """For the photos named, or else all undated photos. Returns the decision, for `undo`."""
        names = [photos] if isinstance(photos, str) else list(photos)
        degrees = " ".join(map(str, position or ()))
        details = times.read_details(str(taken_at or ""), place, degrees, photographer)
        chosen = times.named_or_undated(self._store, import_id, names)
        decision = times.give_details(self._reviewer(by), chosen, details)
        self._refile()
        return decision

    @restoring_threads()
    def _refile(self) -> None:
        """Photos with another time have another place in the archive, and other neighbours."""
        self._workspace.move_files()
        if queue.depths(self._store)["segment"] or poses.unlinked(self._store):
            catch_up(self._workspace)

    def refit(self, by: str) -> Refitting:
        """Learn from people's decisions which outlines are not seals. It is `kept` if it passes."""
        models = Models.of(self._workspace.config)
        return refit_judge(self._workspace, models, self._reviewer(by).name)

    def undo_refit(self, by: str) -> None:
        """Go back to the refit before it, or else to the judge as installed."""
        undo_refit(self._store, self._reviewer(by).name)

    def recalibrate(self, by: str) -> Recalibration:
        """Fit the verdicts to the named sightings. If they change, `decision` is for `undo`."""
        return recalibrate(self._reviewer(by), Models.of(self._workspace.config))

    def record(self) -> Record:
        """How the models have done here, by people's decisions. Like `edge eval record`."""
        return measure_record(self._store)

    def table(self, name: str, **options: Any) -> list[dict[str, Any]]:
        """A table of the CSV report, with the options of `report`."""
        request = self._request(**options)
        with self._store.reading():
            table = table_named(request, name)
            return [dict(zip(table.columns, row, strict=True)) for row in table.rows]

    def report(self, output: PathLike, format: str = "csv", **options: Any) -> list[Path]:
        """Like `edge report`. Returns what it wrote, and logs what it left out."""
        request = self._request(**options)
        written = write_report(request, format, Path(output).expanduser())
        for remark in request.remarks():
            logging.getLogger("edge").info("%s", remark)
        return written

    def _request(
        self,
        station: str | Iterable[str] = (),
        first: Day = None,
        last: Day = None,
        include_people: bool = False,
        **options: Any,
    ) -> Request:
        stations = [station] if isinstance(station, str) else station
        period = period_of(str(first or ""), str(last or ""))
        selection = selection_of(self._store, stations, period, include_people)
        return Request(self._workspace, selection, **options)

    def _reviewer(self, name: str) -> Reviewer:
        if not tidy_name(name):
            raise EdgeError("`by` is empty. Give the name of the person who decides")
        return Reviewer(self._store, tidy_name(name))

    def _seen(self, sighting: int | str) -> deciding.Seen:
        if not (sighting_id := sightings.id_of(self._store, str(sighting))):
            raise EdgeError(f"there is no sighting {sighting}")
        return deciding.Seen.of(sighting_id, detections.in_sighting(self._store, sighting_id))

    def _sighting(self, stored: StoredSighting) -> Sighting:
        best = found(detections.get_detection(self._store, stored.pose_id), "sighting")
        return Sighting(
            **{name: vars(stored)[name] for name in Sighting.__annotations__.keys() & vars(stored)},
            **vars(notes.of_sighting(self._store, stored.id)),
            photo=best.source_path,
            candidates=list(map(self._candidate, sightings.matches_of(self._store, stored.id))),
            _best=best,
            _file=self._workspace.location_of(best.sha256),
        )

    def _candidate(self, match: NamedMatch) -> NamedCandidate:
        photo = catalogue.get_photo(self._store, match.catalogue_photo_id or 0)
        return NamedCandidate(
            match.name,
            match.score,
            match.keypoints,
            catalogue_photo=photo.source_path if photo else None,
            catalogue_photo_id=match.catalogue_photo_id,
            view=photo.view if photo else None,
            _compare=partial(_compare_match, self._workspace.config, match),
        )


def _compare_match(config: Config, match: NamedMatch) -> Comparison:
    """It opens the data folder again, so that a candidate can be shown after the `with` block."""
    with open_workspace(config) as workspace:
        evidence = found(evidence_for(workspace.store, match), "match")
        pairs = zip((evidence.seal, evidence.other), evidence.features, strict=True)
        return best_pair(Models.of(config), *([stored_side(workspace, *pair)] for pair in pairs))


def _existing(paths: Paths) -> list[Path]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    expanded = [Path(path).expanduser() for path in listed]
    if absent := next((path for path in expanded if not path.exists()), None):
        raise EdgeError(f"{absent} does not exist")
    return expanded
