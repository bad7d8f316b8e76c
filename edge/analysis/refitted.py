"""Apply a refit to what the segmenter has found."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from edge.analysis.jobs import Examined
from edge.learn.features import FeatureReader
from edge.learn.refit import Refit
from edge.store import refits
from edge.store.database import Store
from edge.store.refits import StoredRefit

_loaded: dict[str, Refit] = {}  # by checksum


class Refits:
    """The refit in use and those that led up to it, for one transaction."""

    def __init__(self, store: Store) -> None:
        self._store, self._line = store, refits.line_in_use(store)
        self.in_use = self._line[0] if self._line else None
        self._verdicts: dict[tuple[int, int], bool] = {}  # by refit and pose
        for sha256 in _loaded.keys() - {refit.sha256 for refit in self._line}:
            _loaded.pop(sha256, None)

    @cached_property
    def measured_on(self) -> dict[int, StoredRefit]:
        """By import, the newest refit that is older, and so was not fitted to it."""
        return {
            import_id: refit
            for refit in reversed(self._line)
            for import_id in refits.imports_since(self._store, refit.made_at)
        }

    def dismissed_among(self, refit: StoredRefit | None, pose_ids: Collection[int]) -> set[int]:
        if not refit:
            return set()
        if new := [key for key in pose_ids if (refit.id, key) not in self._verdicts]:
            model = _loaded.get(refit.sha256) or refits.model_of(self._store, refit.id)
            _loaded[refit.sha256] = model
            dismissed = model.dismissed_among(refits.features_of(self._store, new))
            self._verdicts |= {(refit.id, pose_id): pose_id in dismissed for pose_id in new}
        return {pose_id for pose_id in pose_ids if self._verdicts[refit.id, pose_id]}

    def checksums_dismissed(self, pose_ids: Collection[int]) -> list[str]:
        """All frames of those poses that the refit in use takes for false."""
        return refits.checksums_showing(self._store, self.dismissed_among(self.in_use, pose_ids))


def without_dismissed(examined: Examined, reader: FeatureReader, refit: Refit) -> Examined:
    """For a file that is not stored."""
    findings = examined.segmented.findings
    features = reader.of_poses([examined.segmented])
    dismissed = refit.dismissed_among({place: thing for (_, place), thing in features.items()})
    kept = [
        place
        for place, finding in enumerate(findings)
        if not (finding.pose and finding.pose[1] in dismissed)
    ]
    moved = {old: new for new, old in enumerate(kept)}
    left = [
        replace(finding, pose=finding.pose and (0, moved[finding.pose[1]]))
        for finding in map(findings.__getitem__, kept)
    ]
    descriptions = {moved[old]: seal for old, seal in examined.descriptions.items() if old in moved}
    return Examined(replace(examined.segmented, findings=left), descriptions)
