"""Refit the judge to people's decisions, put the refit to use, and undo it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from edge.analysis.drawn import judge_drawn_seals
from edge.analysis.models import Models
from edge.analysis.refitted import Refits
from edge.errors import EdgeError
from edge.intake.workspace import Workspace
from edge.learn.features import judge_of
from edge.learn.trial import Example, Trial, try_refit
from edge.review.effective import apply_decisions, is_spared_by_refits, seal_at
from edge.store import detections, refits
from edge.store.database import Store
from edge.store.refits import StoredRefit
from edge.text import counted
from edge.vocabulary import NOT_A_SEAL, SEAL


@dataclass(frozen=True)
class Refitting:
    """What came of an attempt to refit the judge."""

    trial: Trial | None = None  # None for a segmenter that has no judge
    seals: int = 0  # confirmed or drawn poses
    too_sure: int = 0  # dismissed poses that a refit may not learn from
    unread: int = 0  # outlines without this judge's features
    version: str | None = None  # of the refit, if it is kept
    withdrawn: str | None = None  # the version of an earlier refit, if none of its judge follows
    standing: str | None = None  # the version of an earlier refit that stays in use
    outlines: int = 0  # that the refit has dismissed

    @property
    def kept(self) -> bool:
        return self.version is not None

    def sentences(self) -> Iterator[str]:
        if not self.trial:
            yield "This segmenter has no judge to refit. `edge use --default segmenter` has one."
            return
        yield self.findings()
        if self.kept:
            outlines = counted(self.outlines, "outline")
            yield f"Refit {self.version} is in use, and dismisses {outlines}."
        if self.standing:
            yield f"Refit {self.standing} stays in use, since no decision contradicts it."
        if self.withdrawn:
            yield f"Refit {self.withdrawn} is no longer in use, and its outlines count again."
        if self.too_sure:
            yield (
                f"{counted(self.too_sure, 'dismissed thing')} looked too much like a seal or a"
                " person to learn from safely. For a stone, choose 'A stone, always'."
            )
        if self.unread:
            yield (
                f"Another segmenter or an earlier version made {counted(self.unread, 'outline')},"
                " which a refit neither learns from nor changes. Run `edge reanalyse`."
            )

    def findings(self) -> str:
        trial = self.trial
        assert trial
        things = counted(trial.dismissed, "dismissed thing")
        if trial.days < 2:
            return (
                f"The judge is not refitted. There {'is' if trial.dismissed == 1 else 'are'}"
                f" {things} to learn from, and it takes some from at least two days or stations."
            )
        if trial.lost:
            lost = counted(trial.lost, "confirmed seal")
            return f"The judge is not refitted, since a refit to {things} would lose {lost}."
        if not trial.removed:
            return (
                f"The judge is not refitted. A refit to {things} removed none of them on days that"
                " it was not fitted to."
            )
        elsewhere = trial.removed_elsewhere
        return (
            f"The judge is refitted to {things} at {counted(trial.stations, 'station')}. In a trial"
            f" it removed {trial.removed:,} of them on days that it was not fitted to"
            + ("" if elsewhere is None else f", and {elsewhere:,} at stations that it had not seen")
            + (
                f". Of {counted(self.seals, 'confirmed seal')} it lost none."
                if self.seals
                else ". No seal is confirmed yet, so look through what it dismisses."
            )
        )


def refit_judge(
    workspace: Workspace, models: Models, by: str, batch: str | None = None
) -> Refitting:
    """It starts from the judge and today's decisions. If it does not pass, an earlier refit stays
    unless those decisions contradict it."""
    store = workspace.store
    if not (judge := judge_of(models.feature_reader().manifest)):
        return Refitting()
    judge_drawn_seals(workspace, models, judge)
    with store.reading():
        examples, unread = _examples(store, judge), refits.count_unread(store, judge)
    trial, refit = try_refit([example for example in examples if example.features.embedding])
    outcome = Refitting(
        trial,
        seals=sum(example.is_seal for example in examples),
        too_sure=sum(not (example.is_seal or example.features.embedding) for example in examples),
        unread=unread,
    )
    with store.writing():
        earlier = refits.in_use(store)
        if refit:
            if not (earlier and earlier.sha256 == refit.sha256):
                refits.add_refit(store, refit, by, outcome.findings(), batch)
                apply_decisions(store, checksums_to_refit(store))
            return replace(
                outcome,
                version=refit.sha256[:12],
                withdrawn=earlier.version if earlier and earlier.judge != judge else None,
                outlines=refits.count_dismissed(store),
            )
        if earlier and earlier.judge == judge:
            if not _is_contradicted(store, earlier):
                return replace(outcome, standing=earlier.version)
            refits.end_refit(store, by)
            apply_decisions(store, checksums_to_refit(store))
            return replace(outcome, withdrawn=earlier.version)
    return outcome


def undo_refit(store: Store, by: str) -> str:
    """Back to the refit that it replaced, if any. Returns sentences that say what has happened."""
    with store.writing():
        if not (refit := refits.in_use(store)):
            raise EdgeError("no refit is in use, so there is nothing to undo")
        outcome = f"That brings back {counted(refits.count_dismissed(store), 'outline')}"
        refits.end_refit(store, by)
        refits.resume_refit(store, refit.replaced_id)
        apply_decisions(store, checksums_to_refit(store))
        if earlier := refits.in_use(store):
            outlines = counted(refits.count_dismissed(store), "outline")
            outcome = f"Refit {earlier.version} is in use again, and dismisses {outlines}"
    return f"Refit {refit.version} is undone. {outcome}."


def checksums_to_refit(store: Store) -> list[str]:
    """The photos that the refit in use would change, and those that any refit has changed."""
    learned = Refits(store)
    in_reach = refits.poses_in_reach(store, learned.in_use.judge) if learned.in_use else []
    dismissed = learned.checksums_dismissed(in_reach)
    return list(dict.fromkeys([*dismissed, *refits.checksums_refitted(store)]))


def _is_contradicted(store: Store, refit: StoredRefit) -> bool:
    """Whether it takes for false what a person has since called a seal, or no longer dismisses."""
    doubted = Refits(store).dismissed_among(refit, refits.poses_in_reach(store, refit.judge))
    return any(is_spared_by_refits(store, pose_id) for pose_id in doubted)


def _examples(store: Store, judge: str) -> list[Example]:
    """A pose is a seal if a person has said so of any of its frames."""
    seals = set(refits.confirmed_poses(store))
    for place in refits.marked_places(store):
        found = detections.in_photo(store, place.sha256)
        standing = [seal for seal in found if seal.label == SEAL and seal.review != NOT_A_SEAL]
        if seal := seal_at(place, standing):
            seals.add(seal.pose_id)
    features = refits.features_of(store, seals.union(refits.dismissed_poses(store)))
    return [
        Example(features[pose.id], pose.id in seals, pose.station, pose.day)
        for pose in refits.placed(store, features)
        if features[pose.id].judge == judge
    ]
