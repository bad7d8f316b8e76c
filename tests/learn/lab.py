"""A lab whose judge the test speaks for: each photo holds the things that it is given."""

from datetime import timedelta

import numpy as np

from edge.analysis.models import Models
from edge.analysis.results import save_run
from edge.config import Config
from edge.segment.detection import Detection, Evidence, Signature
from edge.segment.runs import Finding, Segmented
from edge.store import imports, photos
from tests.kit import START, copy, make_card

READER = Models.of(Config(threshold=0.5)).feature_reader()
LEAF, BIRD, SEAL = range(3)


def box(place):
    return np.array([(0, 5), (50, 5), (50, 40), (0, 40)], float) + np.array([60 * place, 0])


def thing(kind, seed=0, odds=2.0, place=0, label="seal", second="", spread=0.04):
    """Things of one kind lie near each other, and far from the other kinds."""
    rng = np.random.default_rng([kind, seed])
    embedding, appearance = np.eye(24)[kind] + rng.normal(0, spread, (2, 24))
    logits = [
        odds * (name == label) - 20 * (name not in (label, second))
        for name in READER.manifest.classes
    ]
    evidence = Evidence(embedding, np.array([*logits, -20 * bool(second)]))
    signature = Signature(b"judge1", appearance / np.linalg.norm(appearance), 0.7)
    return Detection(label, 1 / (1 + np.exp(-odds)), box(place), signature, evidence)


def analyse(workspace, folder, frames, seed=0, minutes=24 * 60):
    """Returns the photos' ids. A thing that is given again in the next frame has not stirred."""
    start = START + timedelta(days=30 * seed)
    copy(workspace, make_card(folder / f"card-{seed}", len(frames), seed, start, minutes))
    run = photos.photos_of(workspace.store, max(i.id for i in imports.all_imports(workspace.store)))
    return reanalyse(workspace, [photo.id for photo in run], frames)


def reanalyse(workspace, photo_ids, frames):
    run = [photos.get_photo(workspace.store, photo_id) for photo_id in photo_ids]
    poses, results = {}, []
    for index, things in enumerate(frames):
        findings = [
            Finding(
                0, seen, poses.setdefault(seen, (index, place)) if seen.label == "seal" else None
            )
            for place, seen in enumerate(things)
        ]
        results.append(Segmented(320, 48, findings))
    save_run(workspace, run, results, [None] * len(run), READER.of_poses(results))
    return photo_ids


def counts(edge, photo_ids):
    return [edge.column("SELECT seal_count FROM photos WHERE id = ?", key)[0] for key in photo_ids]


def outline_in(edge, photo_id):
    return edge.column("SELECT min(id) FROM detections WHERE photo_id = ?", photo_id)[0]


def backdate(edge):
    """Puts the imports so far a day before the refits, and those a day before the next import."""
    earlier = "strftime('%Y-%m-%dT%H:%M:%SZ', {}, '-{} days')"
    edge.sql(f"UPDATE imports SET started_at = {earlier.format('started_at', 2)}")
    newest = "id = (SELECT max(id) FROM refits)"
    edge.sql(f"UPDATE refits SET made_at = {earlier.format('made_at', 2)} WHERE NOT {newest}")
    edge.sql(f"UPDATE refits SET made_at = {earlier.format('made_at', 1)} WHERE {newest}")
