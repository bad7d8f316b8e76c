from contextlib import contextmanager

from edge.config import Config
from edge.review.reviewer import Reviewer
from edge.review.sightings import Seen
from edge.review.workspace import open_workspace
from edge.store import individuals, review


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
    number = reviewer.store.column(query, [f"%IMG_{photo:04}.JPG"])[seal]
    return Seen.of(number, review.seals_of(reviewer.store, number))


def individual(reviewer, name):
    return individuals.find_individual(reviewer.store, name)["id"]
