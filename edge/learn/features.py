"""What is kept of the judge's work on a seal, so that a refit needs no network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats
from edge.inference.manifest import SegmenterManifest
from edge.segment.detection import Detection
from edge.segment.judging import chances_from
from edge.segment.runs import Place, Segmented
from edge.vocabulary import SEAL

# Above this chance, a refit leaves a seal alone and learns nothing from its dismissal.
# Such a thing lies among the true seals, so one wrong dismissal would cost many.
_SURE = 0.98
_MAY_BE_PERSON = 0.1  # without its outline, such a photo would be reported as blank


@dataclass(frozen=True)
class JudgeFeatures:
    """For a seal that no refit may dismiss, only the judge is named."""

    judge: str
    margin: float | None = None  # the log odds that it can lose and still reach the threshold
    embedding: bytes | None = None  # both are unit vectors of float16
    appearance: bytes | None = None


def judge_of(manifest: SegmenterManifest) -> str | None:
    return manifest.judge.sha256 if manifest.judge else None


def as_rows(vectors: Sequence[bytes | None]) -> Floats:
    joined = np.frombuffer(b"".join(filter(None, vectors)), np.float16)
    return joined.astype(np.float32).reshape(len(vectors), -1)


@dataclass(frozen=True)
class FeatureReader:
    manifest: SegmenterManifest
    threshold: float

    def of_poses(self, results: Sequence[Segmented]) -> dict[Place, JudgeFeatures]:
        """Each pose of a run goes by its surest frame, so that no sure frame is dismissed."""
        findings = (finding for result in results for finding in result.findings)
        ranked = sorted(findings, key=lambda finding: finding.detection.score)
        surest = {finding.pose: finding.detection for finding in ranked if finding.pose}
        return {pose: read for pose, seal in surest.items() if (read := self.of_seal(seal))}

    def of_seal(self, seal: Detection) -> JudgeFeatures | None:
        """None if no judge has seen it. The margin is 0 if it does not reach the threshold."""
        if not ((judge := judge_of(self.manifest)) and seal.evidence and seal.signature):
            return None
        chances = chances_from(seal.evidence.logits.astype(float))
        chance_of = dict(zip(self.manifest.classes, chances.tolist(), strict=False))
        if (chance := chance_of[SEAL]) > _SURE or chance_of.get("person", 0) >= _MAY_BE_PERSON:
            return JudgeFeatures(judge)
        least = chance * self.threshold / max(seal.score, 1e-9)  # the chance that just counts
        margin = max(0.0, _log_odds(chance) - _log_odds(least))
        return JudgeFeatures(
            judge, margin, _packed(seal.evidence.embedding), _packed(seal.signature.vector)
        )


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-9), 1 - 1e-9)
    return float(np.log(chance / (1 - chance)))


def _packed(vector: Floats) -> bytes:
    return bytes((vector / (np.linalg.norm(vector) + 1e-9)).astype(np.float16))
