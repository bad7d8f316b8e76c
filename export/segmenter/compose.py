"""Make training frames from few photos: crops, mosaics, pasted crowds and rendered shores."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from edge.arrays import Floats
from edge.render.noise import smooth_noise
from edge.render.scene import paste, render_scene, render_stone
from edge.render.seal import TRAINING_INDIVIDUALS, Pose, Sprite, render_seal
from edge.vocabulary import SEAL

from .frame import CLASSES, FRAME_SIZE, IGNORED, STONE, Frame, Shelf, TrainingPhoto
from .sprites import SpriteBank, coarsened, posed
from .weather import add_banner, add_reeds

_WIDTH, _HEIGHT = FRAME_SIZE
_WHOLE = np.s_[:, :]
_LEAST_VISIBLE = 0.25  # share of a pasted seal that must show for it to count
_SHORTEST = 13  # px
Placed = tuple[str, Sprite, Floats]  # a label, a sprite, and where its foot goes


class Composer:
    def __init__(
        self,
        shelves: Sequence[Shelf],
        ringed_seals: Sequence[Sprite] = (),
        pasted: float = 0,
        rendered: float = 0,
    ) -> None:
        """`pasted` and `rendered` are shares of the frames. The rest show photos as they are."""
        self._shelves = [shelf for shelf in shelves if shelf.photos]
        self._pasted, self._rendered = pasted, rendered
        if pasted:
            self._sprites = SpriteBank(shelves, ringed_seals)

    def frame(self, rng: np.random.Generator) -> Frame:
        choice = rng.random()
        if choice < self._rendered:
            frame = _rendered(rng)
        elif choice < self._rendered + self._pasted:
            frame = self._with_pasted(rng)
        else:
            frame = self._mosaic(rng)
        if rng.random() < 0.12:
            add_reeds(frame, rng)
        if rng.random() < 0.15:
            add_banner(frame, rng)
        return frame

    def _photo(self, rng: np.random.Generator, backdrop: bool = False) -> TrainingPhoto:
        weights = np.array(
            [(shelf.backdrop or 1e-9) if backdrop else shelf.weight for shelf in self._shelves]
        )
        photos = self._shelves[int(rng.choice(len(weights), p=weights / weights.sum()))].photos
        # Groups are scarce, and are what the model finds hardest.
        first, second = (photos[int(index)] for index in rng.integers(len(photos), size=2))
        return second if second.labels.count(SEAL) > 1 and not backdrop else first

    def _mosaic(self, rng: np.random.Generator) -> Frame:
        frame = Frame.blank(*FRAME_SIZE)
        tiles = int(rng.choice([1, 2, 3], p=(0.55, 0.35, 0.1)))

        def cuts(side: int) -> list[slice]:
            inner = (np.arange(1, tiles) + rng.uniform(-0.25, 0.25, tiles - 1)) * side / tiles
            return [slice(*ends) for ends in pairwise([0, *inner.astype(int), side])]

        for rows in cuts(_HEIGHT):
            for columns in cuts(_WIDTH):
                frame.draw(self._photo(rng), (rows, columns), rng)
        return frame

    def _with_pasted(self, rng: np.random.Generator) -> Frame:
        frame = Frame.blank(*FRAME_SIZE)
        frame.draw(self._photo(rng, backdrop=True), _WHOLE, rng)
        crowd = rng.random() < 0.22
        size, things = self._crowd(rng) if crowd else self._loners(rng)
        # Things that are no seals are pasted as often, so that a pasted edge is no sign of a seal.
        for _ in range(rng.choice([0, 1, 2, 3, 5])):
            length = max(_SHORTEST, size * rng.uniform(0.4, 1.1))
            foot = rng.uniform((0, 0.3), (1, 1.05)) * FRAME_SIZE
            if rng.random() < 0.72:
                label, decoy = self._sprites.decoy(rng)
                length = max(length, 30) if label == "person" else length
                things.append(
                    (label, posed(decoy, min(length, 5 * max(decoy.alpha.shape)), rng), foot)
                )
            else:
                things.append((STONE, self._stone(length, rng), foot))

        # A crowd shares one light, so that colour alone cannot part it.
        tone = 0.7 * np.array(cv2.mean(frame.colour)[:3]) + rng.uniform(0, 0.12)
        areas = {}
        for label, sprite, foot in sorted(things, key=lambda thing: thing[2][1]):
            if label == SEAL and not crowd and rng.random() < 0.2:
                rock = self._stone(min(400, sprite.alpha.shape[1] * rng.uniform(0.9, 1.6)), rng)
                sunk = np.array([0, len(rock.alpha) * rng.uniform(0.5, 0.85)])
                _stand(frame, STONE, _toned(rock, tone, rng.random()), foot + sunk, rng)
            pull = rng.uniform(0.4, 1) if crowd else rng.uniform(0, 0.9)
            owner = _stand(frame, label, _toned(sprite, tone, pull), foot, rng)
            areas[owner] = sprite.alpha.sum()
        for owner, area in areas.items():
            if owner and np.count_nonzero(mask := frame.owners == owner) < _LEAST_VISIBLE * area:
                frame.owners[mask] = IGNORED
        return frame

    def _loners(self, rng: np.random.Generator) -> tuple[float, list[Placed]]:
        size = _WIDTH * np.exp(rng.uniform(np.log(0.032), np.log(0.9)))
        count = rng.choice([0, 1, 1, 1, 2] if size > 0.25 * _WIDTH else [0, 1, 2, 3, 4])
        feet = rng.uniform((0.05, 0.25 + 0.4 * size / _WIDTH), (0.95, 1.02), (count, 2))
        return size, [(SEAL, self._seal(size, rng), foot * FRAME_SIZE) for foot in feet]

    def _crowd(self, rng: np.random.Generator) -> tuple[float, list[Placed]]:
        count = int(rng.integers(2, 17))
        size = _WIDTH / np.sqrt(count) * np.exp(-rng.uniform(0, 1.3))
        centre = rng.uniform((0.25, 0.5), (0.75, 0.8)) * FRAME_SIZE + (0, size * 0.1)
        reach = size * np.sqrt(count) * rng.uniform(0.3, 0.6)
        feet = centre + rng.uniform(-1, 1, (count, 2)) * (reach, reach * rng.uniform(0.2, 0.5))
        return size, [(SEAL, self._seal(size, rng), foot) for foot in feet]

    def _seal(self, size: float, rng: np.random.Generator) -> Sprite:
        seal = self._sprites.seal(rng)
        # Decoys are often coarse, and that must be no sign of them.
        seal = coarsened(seal, rng.uniform(45, 120)) if rng.random() < 0.2 else seal
        seal = posed(seal, max(_SHORTEST, size * rng.uniform(0.7, 1.2)), rng)
        if rng.random() < 0.15 and len(seal.alpha) > 12:  # low in the water, or behind a ridge
            rows = int(len(seal.alpha) * rng.uniform(0.6, 0.9))
            return Sprite(seal.colour[:rows], seal.alpha[:rows])
        return seal

    def _stone(self, length: float, rng: np.random.Generator) -> Sprite:
        """Rendered, or a piece of real ground in a stone's shape or even a seal's."""
        stone = render_stone(rng, int(np.clip(length, _SHORTEST, 200)))
        backdrop = self._photo(rng, backdrop=True)
        if rng.random() < 0.3 or set(backdrop.labels) & set(CLASSES):
            return posed(stone, length, rng)
        shape = self._sprites.seal(rng) if rng.random() < 0.15 else stone
        alpha = posed(shape, length, rng).alpha
        height, width = alpha.shape
        ground = Frame.blank(width, 2 * height)
        ground.draw(backdrop, _WHOLE, rng)
        lit_from_above = np.linspace(1.15, 0.6, height, dtype=np.float32)[:, None, None]
        return Sprite(ground.colour[height:] * lit_from_above, alpha)


def _stand(frame: Frame, label: str, sprite: Sprite, foot: Floats, rng: np.random.Generator) -> int:
    """Pastes a sprite with its shadow, and returns its number among the frame's owners."""
    height, width = sprite.alpha.shape
    margin = height // 4 + 2
    reach = np.array([[-width // 2 - margin, -height - margin], [width // 2 + margin, margin]])
    (left, top), (right, bottom) = (foot + reach).astype(int).clip(0, FRAME_SIZE)
    if min(right - left, bottom - top) < 2:
        return 0
    window = np.s_[top:bottom, left:right]
    place = int(foot[0] - left), int(foot[1] - top)
    covered = paste(frame.colour[window], sprite, place, rng.uniform(0, 0.8))
    frame.owners[window][covered] = owner = frame.new_owner(label)
    frame.doubts[window][covered] = 0
    if rng.random() < 0.15 and min(height, width) > 20:  # the shadows of branches, over both
        shade = smooth_noise(rng, covered.shape, rng.uniform(0.1, 0.5) * height).clip(0, 0.5)
        frame.colour[window] *= 1 - (shade * cv2.blur(covered * np.float32(1), (9, 9)))[..., None]
    return owner


def _toned(sprite: Sprite, tone: Floats, pull: float) -> Sprite:
    mean = np.array(cv2.mean(sprite.colour, (sprite.alpha > 0.5).view(np.uint8))[:3])
    gain = (tone + 0.05) / (mean + 0.05)
    gain = (0.6 * gain.mean() + 0.4 * gain) ** pull
    return Sprite(np.minimum(1, cv2.transform(sprite.colour, np.diag(gain))), sprite.alpha)


def _rendered(rng: np.random.Generator) -> Frame:
    count = int(rng.choice([0, 1, 1, 2]))
    seals = [
        render_seal(
            int(rng.choice(TRAINING_INDIVIDUALS)),
            Pose.random(rng, faces_left=rng.random() < 0.5),
            int(_WIDTH * rng.uniform(0.07, 0.65) / count**0.4),
            rng,
        )
        for _ in range(count)
    ]
    scene = render_scene(int(rng.integers(1000, 10**6)), FRAME_SIZE, seals, rng)
    frame = Frame.blank(*FRAME_SIZE)
    frame.colour = scene.pixels.astype(np.float32) / 255
    for mask in scene.seals:
        frame.claim(mask, SEAL)
    return frame
