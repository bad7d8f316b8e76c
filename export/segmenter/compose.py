"""Make training frames from few photos: crops, mosaics, pasted crowds and rendered shores."""

import cv2
import numpy as np

from edge.arrays import Floats
from edge.render.scene import paste, render_scene, render_stone
from edge.render.seal import TRAINING_INDIVIDUALS, Pose, Sprite, render_seal

from .frame import CLASSES, FRAME_SIZE, IGNORED, Frame, crop_of
from .recipe import Collection, TrainingPhoto
from .sprites import SpriteBank, coarsened, posed
from .weather import add_banner, add_reeds

_WIDTH, _HEIGHT = FRAME_SIZE
_LEAST_VISIBLE = 0.25  # share of a pasted seal that must show for it to count


class Composer:
    def __init__(self, collection: Collection) -> None:
        self._recipe = collection.recipe
        self._photos = collection.training
        self._sprites = SpriteBank(collection)

    def frame(self, rng: np.random.Generator) -> Frame:
        choice = rng.random()
        if rng.spawn(1)[0].random() < self._recipe.distant:
            frame = self._distant(rng)
        elif choice < self._recipe.rendered:
            frame = _rendered(rng)
        elif choice < self._recipe.rendered + self._recipe.pasted:
            frame = self._pasted(rng)
        else:
            frame = self._mosaic(rng)
        if rng.random() < 0.12:
            add_reeds(frame, rng)
        if rng.random() < 0.15:
            add_banner(frame, rng)
        return frame

    def _photo(self, rng: np.random.Generator, backdrop: bool = False) -> TrainingPhoto:
        sources = self._recipe.sources
        weights = np.array([(one.backdrop or 1e-9) if backdrop else one.weight for one in sources])
        weights = weights * [bool(photos) for photos in self._photos]
        photos = self._photos[int(rng.choice(len(sources), p=weights / weights.sum()))]
        # Groups are scarce, and are what the model finds hardest.
        first, second = (photos[int(index)] for index in rng.integers(len(photos), size=2))
        crowded = sum(one.label == "seal" for one in second.photo.instances) > 1
        return second if crowded and not backdrop else first

    def _mosaic(self, rng: np.random.Generator) -> Frame:
        if rng.random() < 0.6:
            return crop_of(self._photo(rng), FRAME_SIZE, rng)
        frame = Frame.blank(_WIDTH, _HEIGHT)
        x, y = (int(side * rng.uniform(0.36, 0.64)) for side in FRAME_SIZE)
        for left, width in ((0, x), (x, _WIDTH - x)):
            for top, height in ((0, y), (y, _HEIGHT - y)):
                frame.insert(crop_of(self._photo(rng), (width, height), rng), left, top)
        return frame

    def _pasted(self, rng: np.random.Generator) -> Frame:
        frame = crop_of(self._photo(rng, backdrop=True), FRAME_SIZE, rng)
        crowd = rng.random() < 0.4
        count = int(rng.integers(3, 17) if crowd else rng.choice([1, 1, 1, 2, 2, 3]))
        largest = 1.0 / np.sqrt(count) if crowd else 0.85 / count**0.6
        size = (
            _WIDTH * largest * np.exp(-rng.uniform(0, 1.2 if crowd else 2.6) * rng.random() ** 0.7)
        )
        centre = rng.uniform((0.25, 0.5), (0.75, 0.8)) * FRAME_SIZE + (0, size * 0.1)
        reach = size * np.sqrt(count) * rng.uniform(0.3, 0.6) if crowd else _WIDTH * 0.3
        feet = centre + rng.uniform(-1, 1, (count, 2)) * (reach, reach * rng.uniform(0.25, 0.5))

        things: list[tuple[Sprite, tuple[int, int], str | None]] = []
        for x, y in feet.astype(int) if crowd or rng.random() < 0.8 else ():
            length = max(20, size * rng.uniform(0.7, 1.2))
            seal = self._sprites.draw(rng)
            # Decoys are often coarse, and that must be no sign of them.
            seal = coarsened(seal, rng.uniform(45, 120)) if rng.random() < 0.15 else seal
            things.append((posed(seal, length, rng), (x, y), "seal"))
        for _ in range(rng.choice([0, 1, 2, 3, 5]) + (not things)):
            x, y = (rng.uniform((0, 0.4), (1, 1.05)) * FRAME_SIZE).astype(int)
            length = max(20, size * rng.uniform(0.4, 1.1))
            if rng.random() < 0.7 and (decoy := self._sprites.decoy(rng)):
                name, sprite = decoy
                sprite = posed(sprite, min(length, 6 * max(sprite.alpha.shape)), rng)
                things.append((sprite, (x, y), name if name in CLASSES else None))
            else:
                things.append((self._stone(length, rng), (x, y), None))

        # A crowd shares one light, so that colour alone cannot part it.
        tone = 0.6 * frame.colour.mean((0, 1)) + rng.uniform(0, 0.15)
        areas = {}
        for sprite, foot, label in sorted(things, key=lambda thing: thing[1][1]):
            pull = rng.uniform(0.4, 1) if crowd else rng.uniform(0, 0.7)
            covered = paste(frame.colour, _toned(sprite, tone, pull), foot, rng.uniform(0.1, 0.8))
            frame.claim(covered, label)
            if label:
                areas[len(frame.classes)] = sprite.alpha.sum()
        visible = np.bincount(frame.owners.ravel(), minlength=256)
        for number, area in areas.items():
            if visible[number] < _LEAST_VISIBLE * area:
                frame.owners[frame.owners == number] = IGNORED
        return frame

    def _distant(self, rng: np.random.Generator) -> Frame:
        frame = crop_of(self._photo(rng, backdrop=True), FRAME_SIZE, rng)
        tone = 0.6 * frame.colour.mean((0, 1)) + rng.uniform(0, 0.15)
        for _ in range(rng.integers(1, 6)):
            seal = posed(self._sprites.draw(rng), _WIDTH * rng.uniform(0.026, 0.085), rng)
            x, y = (rng.uniform((0.03, 0.35), (0.97, 0.99)) * FRAME_SIZE).astype(int)
            seal = _toned(seal, tone, rng.uniform(0, 0.5))
            frame.claim(paste(frame.colour, seal, (x, y), rng.uniform(0.1, 0.8)), "seal")
        return frame

    def _stone(self, size: float, rng: np.random.Generator) -> Sprite:
        """Pasted things that are not seals, so that a pasted edge is no sign of a seal."""
        stone = render_stone(rng, int(size))
        backdrop = self._photo(rng, backdrop=True)
        if rng.random() < 0.35 or any(one.label in CLASSES for one in backdrop.photo.instances):
            return stone
        alpha = (
            posed(self._sprites.draw(rng), size, rng).alpha if rng.random() < 0.35 else stone.alpha
        )
        height, width = alpha.shape
        ground = crop_of(backdrop, (width, 2 * height), rng).colour[height:]
        lit_from_above = np.linspace(1.15, 0.6, height, dtype=np.float32)[:, None, None]
        return Sprite(ground * lit_from_above, alpha)


def _toned(sprite: Sprite, tone: Floats, pull: float) -> Sprite:
    own = np.array(cv2.mean(sprite.colour, (sprite.alpha > 0.5).astype(np.uint8))[:3])
    gain = (tone + 0.05) / (own + 0.05)
    gain = (0.6 * gain.mean() + 0.4 * gain) ** pull
    return Sprite((sprite.colour * gain.astype(np.float32)).clip(0, 1), sprite.alpha)


def _rendered(rng: np.random.Generator) -> Frame:
    count = int(rng.choice([0, 1, 1, 2]))
    seals = [
        render_seal(
            int(rng.choice(TRAINING_INDIVIDUALS)),
            Pose.random(rng, faces_left=rng.random() < 0.5),
            int(_WIDTH * rng.uniform(0.3, 0.65) / count**0.4),
            rng,
        )
        for _ in range(count)
    ]
    scene = render_scene(int(rng.integers(1000, 10**6)), FRAME_SIZE, seals, rng)
    frame = Frame.blank(_WIDTH, _HEIGHT)
    frame.colour = scene.pixels.astype(np.float32) / 255
    for mask in scene.seals:
        frame.claim(mask, "seal")
    return frame
