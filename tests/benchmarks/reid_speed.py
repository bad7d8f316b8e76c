"""Processor time for one query, described and matched on one core, as hotspotter_peer.py gives it.

python -m tests.benchmarks.reid_speed FOLDER
"""

import sys
import time
from pathlib import Path

from edge.analysis.models import Models
from edge.config import Config
from edge.media.cut_outs import outline_on_black
from edge.media.pixels import read_picture

MODELS = Models.of(Config())
DESCRIBER = MODELS.make_describer()


def described(path):
    picture = read_picture(path)
    return DESCRIBER(picture, outline_on_black(picture.pixels)).features


def seconds_a_query(gallery, paths):
    started = time.process_time()
    for path in paths:
        gallery(list(filter(None, [described(path)])))
    return (time.process_time() - started) / len(paths)


def main(folder):
    known = sorted(folder.glob("database/*/*.jpg"))
    names = [path.parent for path in known]
    features = list(map(described, known))
    gallery = MODELS.make_gallery(features.__getitem__)
    gallery.sync({photo: names.index(names[photo]) for photo, one in enumerate(features) if one})
    print(f"{seconds_a_query(gallery, sorted(folder.glob('query/*/*.jpg'))):.3f} s a query")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
