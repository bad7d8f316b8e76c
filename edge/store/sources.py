"""Who took a photo: a fixed camera, a boat survey or a citizen. As SQL on the table `photos`."""

from typing import Literal, get_args

Source = Literal["camera", "boat", "citizen", "past"]  # the last is the lab's earlier records
SOURCES: tuple[Source, ...] = get_args(Source)
CAMERA, BOAT, CITIZEN, PAST = SOURCES

_SURVEYS = "(SELECT id FROM imports WHERE kind = 'survey')"
SOURCE = f"""CASE WHEN photographer IS NOT NULL
        AND coalesce(photos.station, '') NOT IN (SELECT station FROM deployments) THEN 'citizen'
    WHEN import_id IN {_SURVEYS} THEN 'boat' ELSE 'camera' END"""
# It finds them by index, since they are few among a million.
HAND_HELD = f"""photos.id IN (SELECT id FROM photos WHERE import_id IN {_SURVEYS}
    UNION SELECT photos.id FROM decisions
        CROSS JOIN corrected_photos ON decision_id = decisions.id CROSS JOIN photos USING (sha256)
        WHERE decisions.kind = 'details') AND {SOURCE} != 'camera'"""
# A trail camera's GPS tags are often made up, so only a typed position counts for it.
OWN_POSITION = {
    column: f"""iif({column} NOTNULL AND (latitude IS NOT raw_latitude OR {SOURCE} != 'camera'),
        {column}, NULL)"""
    for column in ("latitude", "longitude")
}
