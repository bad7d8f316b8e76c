"""What follows from a photo's station and time: its place in the archive, and its framing."""

from edge.intake.archive import place_for
from edge.segment.framing import Framing
from edge.store import imports, originals, photos, versions
from edge.store.database import Store
from edge.store.records import Taken
from edge.store.stations import Stations


def plan_moves(store: Store, import_id: int) -> None:
    filed = {photo.sha256: photo for photo in photos.photos_of(store, import_id)}
    filed |= versions.photos_by_version(store, import_id)
    source, places = imports.get_import(store, import_id), {}
    for file in imports.files_of(store, import_id).values():
        photo = filed.get(file.sha256 or "")
        if file.sha256 and (photo or (file.state == "stored" and file.kind == "other")):
            shelf = source.shelf(photo.station if photo else source.station)
            name = (source.source / file.path).name
            if file.state == "stored" or file.sha256 not in places:
                places[file.sha256] = place_for(
                    shelf, photo.taken_at if photo else None, name, file.sha256
                )
    originals.plan_moves(store, places)


def framing_for(stations: Stations, photo: Taken) -> Framing:
    if deployment := stations.deployment_at(photo.station, photo.taken_at):
        return Framing(deployment.region or Framing().region, deployment.tiles)
    return Framing()
