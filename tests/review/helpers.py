from contextlib import contextmanager

from edge.catalogue.names import find_individual
from edge.config import Config
from edge.review.reviewer import Reviewer
from edge.review.sightings import Seen
from edge.review.workspace import open_workspace
from edge.store import detections


@contextmanager
def reviewing(edge, name="Aino"):
    with open_workspace(Config(data=edge.data)) as workspace:
        yield Reviewer(workspace.store, name)


def seen(reviewer, photo, seal=0):
    """The sighting of a seal in one of the demo card's photos, counting from the left."""
    query = (
        "SELECT sighting_id FROM seals JOIN detections ON id = detection_id WHERE source_path LIKE"
        " ? ORDER BY x"
    )
    sighting_id = reviewer.store.column(query, [f"%IMG_{photo:04}.JPG"])[seal]
    return Seen.of(sighting_id, detections.in_sighting(reviewer.store, sighting_id))


def individual(reviewer, name):
    return find_individual(reviewer.store, name).id
