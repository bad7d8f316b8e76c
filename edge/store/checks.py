"""What matching the catalogue against itself has found."""

from dataclasses import asdict, dataclass

from edge.store.database import Store
from edge.store.records import select


@dataclass
class Check:
    photo_id: int
    individual_id: int
    own_photo_id: int | None = None
    own_score: float = 0
    other_photo_id: int | None = None
    other_score: float = 0
    keypoints: int = 0  # matched with the other photo
    added_later: bool = False  # then `own_score` is against the earlier photos alone


@dataclass
class CheckedPhoto(Check):
    view: str = "unknown"
    other_individual_id: int | None = None
    vouched_for: bool = False  # a person has said whose it is


# A check holds for as long as the photos that it compared stay with their individuals.
_HOLDING = """catalogue_checks AS checks JOIN catalogue_photos AS shown ON shown.id = photo_id
    LEFT JOIN catalogue_photos AS own ON own.id = own_photo_id
    LEFT JOIN catalogue_photos AS other ON other.id = other_photo_id
    WHERE shown.individual_id = checks.individual_id
    AND coalesce(own.individual_id, checks.individual_id) = checks.individual_id
    AND other.individual_id IS NOT checks.individual_id"""
_VOUCHED_FOR = """EXISTS (SELECT 1 FROM anchors CROSS JOIN decisions ON decisions.id = decision_id
    WHERE anchors.sha256 = shown.sha256 AND +decisions.individual_id = shown.individual_id
    AND +kind = 'identity' AND undone_at IS NULL)"""


def unchecked(store: Store) -> list[int]:
    query = f"SELECT id FROM catalogue_photos EXCEPT SELECT photo_id FROM {_HOLDING} ORDER BY 1"
    return store.column(query)


def all_checks(store: Store) -> list[CheckedPhoto]:
    columns = select(
        CheckedPhoto,
        *("checks.individual_id", "shown.view"),
        other_individual_id="other.individual_id",
        vouched_for=_VOUCHED_FOR,
    )
    return store.records(CheckedPhoto, f"{columns} FROM {_HOLDING}")


def save_check(store: Store, check: Check) -> None:
    """Not if one of its photos has just left the catalogue."""
    query = f"""INSERT OR REPLACE INTO catalogue_checks
        SELECT {", ".join(f":{name}" for name in asdict(check))} WHERE NOT EXISTS (
        SELECT 1 FROM json_each(json_array(:photo_id, :own_photo_id, :other_photo_id))
        WHERE value NOT IN (SELECT id FROM catalogue_photos))"""
    store.change(query, asdict(check))


def distinct_pairs(store: Store) -> set[frozenset[int]]:
    """The individuals that a person has said are two seals."""
    query = """SELECT coalesce(a.same_as, a.id), coalesce(b.same_as, b.id) FROM decisions
        JOIN individuals AS a ON a.id = individual_id JOIN individuals AS b ON b.id = into_id
        WHERE kind = 'distinct' AND undone_at IS NULL"""
    return set(map(frozenset, store.db.execute(query)))
