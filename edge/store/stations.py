"""Stations and their deployments."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from edge.parsing.stations import Deployment
from edge.store.database import Store
from edge.store.records import Taken
from edge.text import name_key, tidy_name


class Stations:
    """A snapshot of the deployments."""

    def __init__(self, store: Store) -> None:
        self.deployments: dict[str, list[Deployment]] = defaultdict(list)
        for row in store.rows("SELECT * FROM deployments ORDER BY station, starts"):
            del row["id"]
            row |= {"start": row.pop("starts"), "end": row.pop("ends")}
            row["failures"] = json.loads(row["failures"])
            self.deployments[row["station"]].append(Deployment(**row))
        self.names = {name_key(name): name for name in self.deployments}

    def deployment_at(self, station: str | None, taken_at: str | None) -> Deployment | None:
        """An undated photo belongs only to a station's one deployment."""
        deployments = self.deployments.get(station or "", [])
        if taken_at is None:
            return deployments[0] if len(deployments) == 1 else None
        time = datetime.fromisoformat(taken_at)
        latest_first = reversed(deployments)
        return next((dated for dated in latest_first if dated.first <= time <= dated.last), None)

    def deployment_key(self, photo: Taken) -> str | None:
        """Equal for the photos of one fixed camera's deployment."""
        if not (camera := photo.camera):
            return None
        deployment = self.deployment_at(photo.station, photo.taken_at)
        return f"{camera.station or f'#{camera.import_id}'}/{deployment and deployment.start}"


def spelling_of(store: Store, station: str) -> str:
    """The spelling that is already in use, so that letter case cannot split a station in two."""
    query = "SELECT station FROM deployments UNION SELECT station FROM imports"
    names = filter(None, store.column(query))
    return next((name for name in names if name_key(name) == name_key(station)), tidy_name(station))


def remove_deployments(store: Store, station: str) -> None:
    store.change("DELETE FROM deployments WHERE station = ?", [station])


def save_deployments(store: Store, deployments: Sequence[Deployment]) -> None:
    """These replace all earlier deployments of the stations that they name."""
    with store.writing():
        for station in {spelling_of(store, deployment.station) for deployment in deployments}:
            remove_deployments(store, station)
        for deployment in deployments:
            row = deployment.model_dump(mode="json")
            row["starts"], row["ends"] = row.pop("start"), row.pop("end")
            row["station"] = spelling_of(store, deployment.station)
            row["region"] = deployment.region and json.dumps(deployment.region)
            store.insert("deployments", row | {"failures": json.dumps(row["failures"])})
