"""Fit the grade to real pairs of photos, or score the verdicts and views on spoiled photos.

    python -m tests.benchmarks.grades fit FOLDER/database
    python -m tests.benchmarks.grades score FOLDER

`fit` spoils each photo that matches another photo of its seal, sees whether it still does, and
prints the curves for edge/describe/quality.py. It adds rendered ringed seals, whose pattern is
coarser. `score` spoils the queries. Their names must hold `_left_` or `_right_`.
"""

import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from edge.describe import describer
from edge.describe.cutout import cut_out
from edge.describe.quality import CURVES, quality_of
from edge.match.ranking import KNOWN_SCORE, score_of, verdict_of
from edge.media.cut_outs import outline_on_black
from edge.media.pixels import Picture, read_picture
from edge.render.noise import smooth_noise
from edge.render.portrait import render_portrait
from tests.benchmarks.reid_speed import DESCRIBER, MODELS

# Most of the real pairs are of one day. They must match about twice as strongly as `likely known`
# asks, since a resighting has less to spare.
AS_IF_MONTHS_APART = score_of(4.5)


def cut(pixels, outline, harm, rng):
    start, length = outline[:, 0].min(), np.ptp(outline[:, 0])
    ends = (0, 1 - 0.8 * harm) if rng.random() < 0.5 else (0.8 * harm, 1)
    inside = cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), [outline.astype(np.int32)], 255)
    left, right = (int(start + end * length) for end in ends)
    return pixels[:, left:right], outline_on_black(np.dstack([inside[:, left:right]] * 3))


def overexposed(pixels, outline, harm, _):
    return pixels * 4.5**harm, outline


def dark(pixels, outline, harm, rng):
    return pixels * 30**-harm + rng.normal(0, 1.5, (*pixels.shape[:2], 1)), outline


def small(pixels, outline, harm, _):
    scale = min(1, 800 * 14**-harm / pixels.shape[1])
    return cv2.resize(
        pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
    ), outline * scale


def smeared(pixels, outline, harm, rng):
    reach, angle = max(1, int(pixels.shape[1] * 0.003 * 12**harm)), rng.normal(0, 0.7)
    step = (reach * np.array([np.cos(angle), np.sin(angle)])).round().astype(int)
    line = cv2.line(
        np.zeros((2 * reach + 1,) * 2), (reach - step).tolist(), (reach + step).tolist(), 1
    )
    return cv2.filter2D(pixels, -1, line / line.sum()), outline


def unfocused(pixels, outline, harm, _):
    return cv2.GaussianBlur(pixels, (0, 0), pixels.shape[1] * 0.001 * 12**harm), outline


def muddy(pixels, outline, harm, rng):
    shape = pixels.shape[:2]
    mud = (3 * (smooth_noise(rng, shape, shape[1] / 10) + 3.4 * harm - 1.2)).clip(0, 1)[..., None]
    plain = cv2.blur(pixels, (shape[1] // 10,) * 2) * 0.8 + smooth_noise(rng, shape, 3)[..., None]
    return pixels + mud * (plain - pixels), outline


SPOILS = (cut, overexposed, dark, small, smeared, unfocused, muddy)


def spoiled(photo, spoils, harm, rng):
    """`harm` runs from 0 to 1. The photo passes through JPEG, as any does."""
    pixels, outline = photo
    for spoil in spoils:
        pixels, outline = spoil(pixels.astype(np.float32), outline, harm, rng)
    saved = cv2.imencode(".jpg", pixels.clip(0, 255).astype(np.uint8))[1]
    return cv2.imdecode(saved, cv2.IMREAD_COLOR), outline


def describe(photo):
    return DESCRIBER(Picture.of(photo[0]), photo[1])


def read(folder):
    paths = sorted(folder.glob("*/*.jpg"))
    pictures = [read_picture(path).pixels for path in paths]
    return paths, [(pixels, outline_on_black(pixels)) for pixels in pictures]


def gallery_of(names, photos):
    features = [describe(photo).features for photo in photos]
    gallery = MODELS.make_gallery(features.__getitem__)
    gallery.sync({photo: names.index(name) for photo, name in enumerate(names) if features[photo]})
    return gallery


def trials(names, photos, rounds, least):
    """The measures of each spoiled photo, and whether it matched."""
    gallery, rng = gallery_of(names, photos), np.random.default_rng(0)

    def matches(place, photo):
        best = gallery(describe(photo).as_queries, 1, {place})
        return bool(best) and names[best[0].photo] == names[place] and best[0].score >= least

    for place, photo in enumerate(photos):
        for spoil in ((), *[[spoil] for spoil in SPOILS] * rounds) if matches(place, photo) else ():
            pixels, outline = tried = spoiled(photo, spoil, rng.random(), rng)
            size = cv2.contourArea(outline.astype(np.float32)) ** 0.5
            measures, _ = DESCRIBER.measure(cut_out(pixels, outline), size)
            yield [measures[flaw] for flaw in CURVES], matches(place, tried)


def fit_curves(measures, matched):
    import torch

    start = torch.tensor([[curve.midpoint, np.log(curve.slope), -3] for curve in CURVES.values()])
    curves = start.clone().requires_grad_()
    measures, matched = torch.tensor(measures), torch.tensor(matched).double()
    optimiser = torch.optim.Adam([curves], 0.03)
    for _ in range(800):
        midpoint, slope, floor = curves[:, 0], curves[:, 1].exp(), curves[:, 2].sigmoid()
        grades = (floor + (1 - floor) * (slope * (measures - midpoint)).sigmoid()).prod(1)
        loss = torch.nn.functional.binary_cross_entropy(grades, matched, reduction="sum")
        optimiser.zero_grad()
        (loss + ((curves - start) ** 2).sum()).backward()
        optimiser.step()
    for flaw, *values in zip(CURVES, midpoint, slope, floor, strict=True):
        print(f"{flaw}: Curve{tuple(round(value.item(), 2) for value in values)}")
    return grades.detach().numpy()


def fit(folder):
    paths, photos = read(folder)
    seals = [seal for seal in range(3000, 3010) for _ in range(2)]
    rng = np.random.default_rng(0)
    rendered = [render_portrait(seal, True, 0.5, rng) for seal in seals]
    with patch.object(describer, "LEAST", 0):  # to learn what those below it would have done
        tried = list(trials([path.parent for path in paths], photos, 4, AS_IF_MONTHS_APART))
        tried += trials(
            seals, [(pixels, outline_on_black(pixels)) for pixels in rendered], 1, KNOWN_SCORE
        )
    fit_curves(*zip(*tried, strict=True))


def score(folder):
    (known, catalogue), (asked, queries) = read(folder / "database"), read(folder / "query")
    names, rng = [path.parent.name for path in known], np.random.default_rng(1)
    gallery, counts = gallery_of(names, catalogue), Counter()

    def tell(case, path, photo, left_out=()):
        seen = describe(photo)
        found = gallery(seen.as_queries, 5, left_out)
        verdict = verdict_of(found, seen.grade)
        if verdict == "likely known" and names[found[0].photo] != path.parent.name:
            verdict = "misnamed"
        counts.update([(case, str(verdict)), (case, quality_of(seen.grade))])
        if case not in ("clear", "stranger"):
            counts.update([("spoiled", str(verdict)), (quality_of(seen.grade), str(verdict))])
        return seen

    for path, photo in zip(asked, queries, strict=True):
        view = tell("clear", path, photo).view
        counts["view", "right" if f"_{view}_" in path.name else f"wrong ({view})"] += 1
        own = {place for place, name in enumerate(names) if name == path.parent.name}
        tell("stranger", path, photo, own)
        for spoil in SPOILS:
            tell(spoil.__name__, path, spoiled(photo, [spoil], rng.uniform(0.3, 1), rng))
    for case in dict.fromkeys(case for case, _ in counts):
        print(
            f"{case:15}", {key: count for (of, key), count in sorted(counts.items()) if of == case}
        )


if __name__ == "__main__":
    {"fit": fit, "score": score}[sys.argv[1]](Path(sys.argv[2]))
