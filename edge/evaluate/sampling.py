"""The random samples of frames that people check, and how much of each can be used."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import filterfalse
from math import inf
from typing import Any, NamedTuple

from edge.analysis.refitted import Refits
from edge.review.photos import unanswered_outlines
from edge.store import refits, samples
from edge.store.database import Store
from edge.store.samples import EMPTY, UNCLEAR, FrameGroup, Method, ReviewedOutlines, SampledFrame

FEWEST_FRAMES = 50
_DRAWN = 3000
_OF_A_STATION = ("region", "tiles")  # settings that do not make it another model


class Pool(StrEnum):
    """Frames, by what the model counted in them."""

    EMPTY = "empty"
    SEALS = "seals"

    @property
    def goal(self) -> int:
        """Frames to check. No error in 300 means about 1.2% at most, and none in 100 3.6%."""
        return 300 if self == Pool.EMPTY else 100


class Answer(NamedTuple):
    """An empty frame is one trial, and a frame with seals is one for each outline."""

    photo_id: int
    import_id: int
    trials: int
    errors: int
    unclear: int
    unanswered: bool


@dataclass(frozen=True)
class Segmenter:
    """A model with its settings, and the frames that it was the last to analyse."""

    id: str
    name: str
    groups: list[FrameGroup]
    refitted: bool = False

    def draw(self, store: Store, pool: Pool) -> list[Answer]:
        """In the order in which they are to be checked."""
        groups = [group for group in self.groups if bool(group.model_count) == (pool == Pool.SEALS)]
        frames = samples.in_random_order(store, groups, _DRAWN, self.refitted)
        return [_answer(store, frame, self.refitted) for frame in frames]

    def reviewed(self, store: Store) -> list[ReviewedOutlines]:
        ours = {(group.method_id, group.import_id) for group in self.groups}
        rows = samples.reviewed_outlines(store, self.refitted)
        return [row for row in rows if (row.method_id, row.import_id) in ours]


class Checked(NamedTuple):
    """A random sample of the imports before `imports_before`, with no frame left out."""

    imports_before: float
    answers: list[Answer]


def segmenters_of(store: Store) -> list[Segmenter]:
    """Newest first. A refit is measured only on the cards that came after it, since it was fitted
    to the earlier ones, and until the next refit. All refits share one sample, or a lab that learns
    after each card would never have enough. Other frames measure a segmenter without any."""
    groups, measured = samples.frame_groups(store), Refits(store).measured_on
    if not measured:
        return _by_model(store, groups)
    judges = {refit.judge for refit in measured.values()}
    methods = {judge: refits.methods_with_judge(store, judge) for judge in judges}

    def is_refitted(group: FrameGroup) -> bool:
        refit = measured.get(group.import_id)
        return bool(refit and group.method_id in methods[refit.judge])

    def refits_of(model: Segmenter) -> str:
        versions = {measured[group.import_id].version for group in model.groups}
        return f"{len(versions)} refits in turn" if len(versions) > 1 else f"refit {versions.pop()}"

    plain = _by_model(store, list(filterfalse(is_refitted, groups)))
    lowered, frames = samples.refitted_groups(store), Counter[tuple[int, ...]]()
    for group in lowered:
        frames[group.method_id, group.model_count + group.doubted, group.import_id] += group.frames
    groups = [group._replace(frames=group.frames - frames[group[:3]]) for group in groups] + lowered
    refitted = _by_model(store, list(filter(is_refitted, groups)))
    return [
        Segmenter(f"{model.id}-refit", f"{model.name}, {refits_of(model)}", model.groups, True)
        for model in refitted
    ] + plain


def _by_model(store: Store, groups: list[FrameGroup]) -> list[Segmenter]:
    methods, by_name = samples.methods_of(store, "segment"), dict[str, list[FrameGroup]]()
    groups_of = {method.id: by_name.setdefault(name_of(method), []) for method in methods}
    for group in groups:
        groups_of.get(group.method_id, []).append(group)
    ids = {name_of(method): str(method.id) for method in methods}
    return [Segmenter(ids[name], name, its) for name, its in by_name.items() if its]


def name_of(method: Method) -> str:
    """The start of each checksum, and the settings."""
    settings: dict[str, Any] = json.loads(method.settings)
    named = (
        key.replace("_", " ") + ("" if value is True else f" {value}")
        for key, value in settings.items()
        if value and key not in _OF_A_STATION
    )
    return ", ".join(["+".join(checksum[:8] for checksum in method.model.split("+")), *named])


def checked_part(drawn: Sequence[Answer], pool: Pool) -> Checked:
    """Only the answers before the first unanswered frame are a random sample. A new card puts
    unanswered frames among them, so until those are checked, the earlier cards' sample stands."""
    choices = list(_unbroken(drawn))
    largest = max(len(choice.answers) for choice in choices)
    if largest < FEWEST_FRAMES:
        return choices[0]
    enough = max(FEWEST_FRAMES, min(largest, pool.goal) // 2)
    return next(choice for choice in choices if len(choice.answers) >= enough)


def to_check(drawn: Sequence[Answer], pool: Pool) -> int:
    return sum(answer.unanswered for answer in drawn[: pool.goal])


def _unbroken(drawn: Sequence[Answer]) -> Iterator[Checked]:
    """For all imports, and then for ever fewer."""
    before, answers = inf, list[Answer]()
    for answer in drawn:
        if answer.import_id >= before:
            continue
        if answer.unanswered:
            yield Checked(before, answers)
            before = answer.import_id
            answers = [earlier for earlier in answers if earlier.import_id < before]
        else:
            answers.append(answer)
    yield Checked(before, answers)


def _answer(store: Store, frame: SampledFrame, refitted: bool) -> Answer:
    if frame.model_count:
        errors, undecided = frame.dismissed, frame.model_count - frame.reviewed
        if undecided and frame.marked:
            undecided = len(unanswered_outlines(store, frame.sha256, refitted))
    else:
        errors = int(frame.seal_count > 0)
        undecided = int(not (errors or frame.counted or frame.check == EMPTY))
    unclear = undecided if frame.check == UNCLEAR else 0
    trials = frame.model_count or 1
    return Answer(frame.id, frame.import_id, trials, errors, unclear, undecided > unclear)
