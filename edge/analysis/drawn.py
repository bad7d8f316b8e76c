"""Have the judge look once at each seal that a person drew, so that a refit can learn from it."""

from contextlib import suppress

import numpy as np

from edge.analysis.models import Models
from edge.errors import UnreadableError
from edge.intake.workspace import Workspace
from edge.media.video import read_frames
from edge.progress import tracked
from edge.segment.detection import Detection, Evidence
from edge.segment.watch import JudgingSegmenter
from edge.store import refits
from edge.vocabulary import SEAL


def judge_drawn_seals(workspace: Workspace, models: Models, judge: str) -> None:
    """A seal whose photo cannot be read just now is left for the next time."""
    if not (seals := refits.unread_drawn(workspace.store, judge)):
        return
    segmenter, reader = models.make_segmenter(), models.feature_reader()
    assert isinstance(segmenter, JudgingSegmenter)
    for seal in tracked(seals, "Judging drawn seals"):
        path, (x, y, width, height) = workspace.location_of(seal.sha256), seal.box
        with suppress(UnreadableError):
            for _, picture in read_frames(path, segmenter.longest, only=[seal.frame]):
                judged = segmenter.judge(picture, np.array([x, y, x + width, y + height], float))
                evidence = Evidence(judged.embedding, judged.logits)
                is_seal = segmenter.manifest.classes[judged.logits[:-1].argmax()] == SEAL
                score = judged.score if is_seal else 0
                drawn = Detection(SEAL, score, seal.points, judged.signature, evidence)
                refits.save_features(workspace.store, {seal.pose_id: reader.of_seal(drawn)})
