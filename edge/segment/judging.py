"""What the thing in a box is, and its outline, by the costly network."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Floats, Pixels
from edge.inference.manifest import SegmenterManifest
from edge.media.pixels import Picture
from edge.segment.detection import Signature, corner_overlaps
from edge.segment.prepare import normalised, resized
from edge.segment.windows import window_round

CONCEIVABLE = 0.1  # the chance of being an animal, below which a thing needs no outline
SURE = 0.9
_WELL_FRAMED = 0.8  # overlap of the box that was judged with that of the mask that came of it
_HOPELESS = 0.2  # the chance after two looks, below which a third would not make an animal of it
_FIT_WEIGHT = 0.4
_MIDDLE = np.linspace(0.25, 0.75, 5)  # of a box
# A frame holds many more small stones than large ones, so a small thing must be surer. Each halving
# of its length below this share of the frame's adds 1 to the log odds against it, up to a limit.
_SMALL, _MOST_HALVINGS = 0.2, 2


@dataclass(frozen=True, eq=False)
class Judgement:
    """Boxes are left, top, right, bottom, in px of the photo."""

    logits: Floats  # for each class, and last for anything else
    embedding: Floats  # from which the judge's last step made the logits
    signature: Signature
    box: Floats
    window: Floats
    mask: Pixels  # chances from 0 to 255, over the window
    fit: float  # the mask's expected IoU with one whole animal

    @cached_property
    def chance(self) -> float:
        """Of its likeliest class of animal."""
        return float(chances_from(self.logits)[:-1].max())

    @property
    def score(self) -> float:
        """A scrap of an animal, or two in one outline, scores less than a whole one."""
        return float(self.chance * self.fit**_FIT_WEIGHT)

    def covers(self, box: Floats) -> bool:
        """Whether most of the middle of the box lies on this thing."""
        points = box[:2] + _MIDDLE[:, None] * (box[2:] - box[:2])
        shares = (points - self.window[:2]) / (self.window[2:] - self.window[:2])
        x, y = (
            (len(self.mask) * along[(along >= 0) & (along < 1)]).astype(int) for along in shares.T
        )
        return bool(np.count_nonzero(self.mask[y[:, None], x] > 127) > len(_MIDDLE) ** 2 / 2)


def chances_from(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max())
    return np.asarray(odds / odds.sum())


class Judge:
    def __init__(self, manifest: SegmenterManifest, run: Callable[[Floats], list[Floats]]) -> None:
        assert manifest.judge
        self.settings = manifest.judge
        self._manifest = manifest
        self._run = run
        self._name = bytes.fromhex(manifest.judge.sha256[:12])

    def __call__(self, picture: Picture, box: Floats, sought: Signature | None = None) -> Judgement:
        """A quick look dismisses most things, unless they are like the one `sought`, and frames
        the rest by their outline. What then stays in doubt, or was badly framed, is seen again."""
        looks = [self._look(picture, box, self.settings.quick_side, mirrored=False)]
        judgement = _pooled(picture, looks)
        familiar = sought and sought.is_like(judgement.signature)
        if judgement.chance < CONCEIVABLE and not familiar:
            return replace(judgement, box=box)
        for mirrored in (True, False):
            box = looks[-1].box
            looks.append(look := self._look(picture, box, self.settings.side, mirrored=mirrored))
            judgement = _pooled(picture, looks)
            hopeless = look.chance < CONCEIVABLE or (judgement.chance < _HOPELESS and not familiar)
            well_framed = corner_overlaps(box, look.box[None])[0] >= _WELL_FRAMED
            if hopeless or (well_framed and look.chance >= SURE):
                break
        return judgement

    def _look(self, picture: Picture, box: Floats, side: int, mirrored: bool) -> Judgement:
        to_pixels = np.tile(picture.reduction, 2)
        window = window_round(box, (picture.width, picture.height)) * to_pixels
        window = np.concatenate([np.floor(window[:2] + 1e-6), np.ceil(window[2:] - 1e-6)])
        left, top, right, bottom = window.astype(int)
        colours = normalised(
            resized(picture.pixels[top:bottom, left:right], (side, side)), self._manifest
        )
        window /= to_pixels
        corner, step = np.tile(window[:2], 2), np.tile(window[2:] - window[:2], 2) / side
        left, top, right, bottom = ((box - corner) / step).round().astype(int).clip(0)
        in_box = np.zeros((1, 1, side, side), np.float32)
        in_box[..., top:bottom, left:right] = 1
        way = -1 if mirrored else 1
        crop = np.ascontiguousarray(np.concatenate([colours, in_box], 1)[..., ::way])
        logits, mask, fit, embedding, appearance = (output[0] for output in self._run(crop))
        mask = cv2.resize((255 * mask[:, ::way]).astype(np.uint8), (side, side))
        signature = Signature(self._name, appearance, self.settings.same_appearance)
        body = _largest_part(mask)
        box = box if body is None else corner + body * step
        return Judgement(logits, embedding, signature, box, window, mask, float(fit))


def _pooled(picture: Picture, looks: list[Judgement]) -> Judgement:
    """The first look is the quick one, whose outline serves only if there is no other."""
    full = looks[1:] or looks
    best = max(full, key=lambda look: look.fit)
    logits = np.mean([look.logits for look in looks], 0)
    share = (best.box[2:] - best.box[:2]).max() / max(picture.width, picture.height)
    logits[-1] += np.log2(_SMALL / share).clip(0, _MOST_HALVINGS)
    embedding = np.mean([look.embedding for look in looks], 0)
    return replace(best, logits=logits, embedding=embedding, signature=full[0].signature)


def _largest_part(mask: Pixels) -> Floats | None:
    parts, _ = cv2.findContours(
        (mask > 127).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    if not parts:
        return None
    x, y, width, height = cv2.boundingRect(max(parts, key=cv2.contourArea))
    return np.array([x, y, x + width, y + height], float) if min(width, height) > 8 else None
