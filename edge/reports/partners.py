"""A comparison with a partner's catalogue, as a folder: a table, and a picture for each animal."""

import json
from datetime import date
from pathlib import Path
from typing import Any

from edge.catalogue.partners import PartnerComparison
from edge.durable import replacing
from edge.reports.sheets import Table, write_csv
from edge.text import folder_name, storable

PARTNERS_FOLDER = "partners"  # in the data folder
SUMMARY_FILE = "comparison.json"
_COLUMNS = ("theirs", "ours", "verdict", "score", "keypoints", "their_photo", "our_photo")


def write_comparison(comparison: PartnerComparison, partner: str, folder: Path) -> None:
    """It replaces an earlier comparison in that folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in read_comparison(folder).get("shared", []):
        (folder / folder_name(earlier["picture"])).unlink(missing_ok=True)
    rows = []
    for place, animal in enumerate(comparison.shared, 1):
        (folder / (picture := f"shared-{place:03}.jpg")).write_bytes(animal.jpeg)
        rows.append({name: getattr(animal, name) for name in _COLUMNS} | {"picture": picture})
    cells = (list(row.values()) for row in rows)
    write_csv(Table("shared", [*_COLUMNS, "picture"], cells), folder / "shared.csv")
    summary = {
        "partner": storable(partner),
        "day": date.today().isoformat(),
        "individuals": comparison.individuals,
        "not_compared": [
            storable(f"{Path(line.what).name}: {line.note}")
            for line in comparison.ledger
            if line.needs_a_person
        ],
        "shared": rows,
    }
    with replacing(folder / SUMMARY_FILE) as unfinished:
        unfinished.write_text(json.dumps(summary))


def read_comparison(folder: Path) -> dict[str, Any]:
    """Empty if the folder holds none."""
    path = folder / SUMMARY_FILE
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}
