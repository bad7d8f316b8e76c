"""Fill a real store with photos and reviewed sightings, without running a model."""

import hashlib
from datetime import datetime, timedelta
from itertools import count

from edge.parsing.stations import Deployment
from edge.reports.request import Request, period_of
from edge.reports.tables import table_named
from edge.store import individuals, sightings
from edge.store.season import Selection
from edge.store.stations import Stations, save_deployments

OUTLINE = "[[10,10],[60,10],[60,40],[10,40]]"
SITE = {"latitude": 61.5432, "longitude": 28.2678, "utc_offset": "+3"}


def every(minutes, first, frames):
    start = datetime.fromisoformat(first)
    return [(start + timedelta(minutes=minutes * frame)).isoformat() for frame in range(frames)]


class Fieldwork:
    def __init__(self, workspace):
        self.workspace, self.store = workspace, workspace.store
        self.store.db.execute("PRAGMA synchronous = OFF")
        self._serial, self._imports, self._photos = count(), {}, {}

    def deploy(self, station, start=None, end=None, trigger="motion", **more):
        new = Deployment(station=station, start=start, end=end, trigger=trigger, **SITE | more)
        save_deployments(self.store, [*Stations(self.store).deployments[station], new])

    def photo(self, station, time, status="done", kind="camera", **columns):
        """A second call for the same camera and time gives the same photo."""
        time = time and (time if len(time) == 10 else datetime.fromisoformat(time).isoformat())
        key = station, kind, time, columns.get("scene")
        if time and key in self._photos:
            return self._photos[key]
        if (station, kind) not in self._imports:
            source = {"source": b"/card", "station": station, "kind": kind, "in_place": 0}
            self._imports[station, kind] = self.store.insert("imports", source)
        sha256 = hashlib.sha256(str(next(self._serial)).encode()).hexdigest()
        path = f"{sha256[:8]}.JPG"
        self.store.insert(
            "originals", {"sha256": sha256, "size": 1, "archived": 1, "path": path.encode()}
        )
        row = {"sha256": sha256, "source_path": path, "station": station, "kind": "photo"}
        row |= {"import_id": self._imports[station, kind], "taken_at": time, "status": status}
        row |= {"run": "run" if kind == "camera" and "T" in (time or "") else None}
        row |= {"seal_count": 0 if status == "done" else None, "width": 100, "height": 50}
        self._photos[key] = self.store.insert("photos", row | columns)
        if "photographer" in columns:
            made = dict.fromkeys(("made_at", "ordered_at", "made_by", "summary"), "")
            typed = self.store.insert("decisions", made | {"kind": "details"})
            self.store.insert("corrected_photos", {"sha256": sha256, "decision_id": typed})
        return self._photos[key]

    def photos(self, station, times, status="done"):
        with self.store.writing():
            for time in times:
                self.photo(station, time, status)

    def seal(self, name):
        known = individuals.called(self.store, name)
        return (known or individuals.insert_individual(self.store, name)).id

    def sighting(self, station, *times, name=None, view="left", quality="good", **photo):
        store, pose = self.store, None
        with store.writing():
            sighting = sightings.sighting_from(store, str(next(self._serial)))
            for time in times:
                photo_id = self.photo(station, time, **photo)
                store.change(
                    "UPDATE photos SET seal_count = seal_count + 1 WHERE id = ?", [photo_id]
                )
                box = {"x": 10, "y": 10, "width": 50, "height": 30, "outline": OUTLINE}
                found = {"photo_id": photo_id, "frame": 0, "label": "seal", "score": 0.9}
                detection = store.insert("detections", found | box)
                pose = pose or store.insert("poses", {"id": detection, "sighting_id": sighting})
                store.change("UPDATE detections SET pose_id = ? WHERE id = ?", [pose, detection])
                if name:
                    decided = {
                        "review": "confirmed",
                        "individual_id": self.seal(name),
                        "view": view,
                    }
                    store.insert("effective_decisions", decided | {"detection_id": detection})
            store.change("UPDATE sightings SET quality = ? WHERE id = ?", [quality, sighting])
            sightings.sum_up(store, [sighting])
        return sighting

    def enrol(self, name, *times, place="", **details):
        with self.store.writing():
            self.store.change("UPDATE individuals SET enrolled = 1 WHERE id = ?", [self.seal(name)])
            for time in times:
                encounter = individuals.Encounter(time, place, details)
                individuals.add_encounter(self.store, self.seal(name), encounter)

    def table(self, name, *columns, first=None, last=None, **options):
        """Its rows, as tuples of these columns, or as the values of one."""
        request = Request(self.workspace, Selection((), *period_of(first, last)), **options)
        table = table_named(request, name)
        rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
        return [
            tuple(map(row.__getitem__, columns)) if columns[1:] else row[columns[0]] for row in rows
        ]
