"""Stations and their deployments."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from edge.parsing.stations import Deployment
from edge.store.database import Row, Store
from edge.text import name_key, tidy_name


class Stations:
    """A snapshot of the deployments."""

    def __init__(self, store: Store) -> None:
        self.deployments: dict[str, list[Deployment]] = defaultdict(list)
        for row in store.rows("SELECT * FROM deployments ORDER BY station, starts"):
            del row["id"]
            row |= {"start": row.pop("starts"), "end": row.pop("ends")}
            self.deployments[row["station"]].append(Deployment(**row))
        self.names = {name_key(name): name for name in self.deployments}

    def deployment_at(self, station: str | None, taken_at: str | None) -> Deployment | None:
        """An undated photo belongs only to a station's one deployment."""
        deployments = self.deployments.get(station or "", [])
        if taken_at is None:
            return deployments[0] if len(deployments) == 1 else None
        time = datetime.fromisoformat(taken_at)
        return next((one for one in reversed(deployments) if one.first <= time <= one.last), None)

    def camera_of(self, photo: Row) -> str | None:
        """Equal for the photos of one deployment. None unless a photo is part of a run."""
        if not photo["run"]:
            return None
        deployment = self.deployment_at(photo["station"], photo["taken_at"])
        return f"{photo['run'].rpartition('/')[0]}/{deployment.start if deployment else None}"


def spelling_of(store: Store, station: str) -> str:
    """The spelling that is already in use, so that letter case cannot split a station in two."""
    names = store.column(
        "SELECT station FROM deployments UNION SELECT station FROM imports WHERE station IS NOT"
        " NULL"
    )
    return next((name for name in names if name_key(name) == name_key(station)), tidy_name(station))


def save_deployments(store: Store, deployments: Sequence[Deployment]) -> None:
    """These replace all earlier deployments of the stations that they name."""
    with store.writing():
        for one in deployments:
            store.change(
                "DELETE FROM deployments WHERE station = ?", [spelling_of(store, one.station)]
            )
        for one in deployments:
            row = one.model_dump(mode="json")
            row |= {"starts": row.pop("start"), "ends": row.pop("end")}
            row |= {
                "station": spelling_of(store, one.station),
                "region": one.region and json.dumps(one.region),
            }
            store.insert("deployments", row)
