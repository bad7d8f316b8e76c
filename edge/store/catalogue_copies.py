"""Copy the catalogue's rows from another data folder's database."""

from collections.abc import Mapping

from edge.store.database import Store

_OF_ITS_PHOTOS = """WHERE sha256 IN (
    SELECT sha256 FROM source.catalogue_photos UNION SELECT sha256 FROM source.named_photos)"""
_TABLES = {
    **dict.fromkeys(("meta", "methods", "individuals", "encounters", "decisions"), ""),
    **dict.fromkeys(("originals", "anchors"), _OF_ITS_PHOTOS),
    **dict.fromkeys(("catalogue_photos", "catalogue_descriptions"), ""),
    **dict.fromkeys(("named_photos", "catalogue_checks"), ""),
}


def copy_catalogue(source: Store, empty: Store) -> None:
    """Without the cards, their photos or the sightings."""
    empty.db.execute("ATTACH ? AS source", [str(source.path)])
    empty.db.execute("BEGIN")  # deferred, so that the source is only read
    with empty.db.conn:
        empty.db.execute("PRAGMA defer_foreign_keys = ON")
        for table, chosen in _TABLES.items():
            empty.db.execute(f"REPLACE INTO main.{table} SELECT * FROM source.{table} {chosen}")
        empty.db.execute("UPDATE main.originals SET moving_to = NULL")
    empty.db.execute("DETACH source")


def named_checksums(store: Store) -> list[str]:
    return store.column("SELECT DISTINCT sha256 FROM named_photos")


def take_named(ours: Store, theirs: Store, sha256: str, our_ids: Mapping[int, int]) -> None:
    """A photo that waits here takes the seal that was chosen there."""
    for row in theirs.rows("SELECT * FROM named_photos WHERE sha256 = ?", [sha256]):
        row.update(id=None, batch=0, individual_id=our_ids[row["individual_id"]])
        query = f"""INSERT INTO named_photos ({", ".join(row)}) VALUES (:{", :".join(row)})
            ON CONFLICT (sha256, individual_id) DO UPDATE SET chosen = excluded.chosen,
            reason = excluded.reason WHERE chosen IS NULL AND excluded.chosen IS NOT NULL"""
        ours.change(query, row)
