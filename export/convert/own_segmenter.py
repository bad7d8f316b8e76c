"""The segmenter that `edge train segmenter` makes: a proposer and a judge."""

import hashlib
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from edge.inference.manifest import JUDGE_FILE, SegmenterManifest
from edge.inference.model import open_session
from edge.media.pixels import Picture
from edge.segment.judging import Judge
from edge.segment.prepare import normalised, resized
from edge.segment.watch import JudgingSegmenter

from ..folder import staged, write_model, write_trainable
from ..graphs import trace
from ..segmenter.frame import FRAME_SIZE
from ..segmenter.judge import SIDE
from ..segmenter.manifest import ARCHITECTURE, JUDGE, MANIFEST
from ..segmenter.network import SealSegmenter
from .checkpoint import Weights, load_into
from .conversion import InMemory, Run, in_pytorch
from .finish import INT8_PHOTOS, USERS_PHOTOS, cost, require, written
from .int8 import with_int8_convolutions, with_int8_products
from .parity import Parity, detections_parity
from .samples import rendered_pictures, users_pictures

# Not the first layer, which is slower in int8, nor the last, which must be exact.
_INT8_LAYERS = re.compile(r"/(?!to_fine/to_fine\.[01]/)(to_|context|middle|from_|fine)")


def is_own(weights: Weights) -> bool:
    return "proposer.predict.weight" in weights


def export_own(
    weights: Weights,
    checkpoint: str,
    output: Path,
    photos: Sequence[Path],
    int8: bool,
    threshold: float | None = None,
) -> Iterator[str]:
    """Yields the lines of its report."""
    network = SealSegmenter()
    load_into(network, weights, ARCHITECTURE)
    network.judge.backbone.fold_adapters()
    yield f"Model:   {ARCHITECTURE}"
    frame, crop = torch.zeros(1, 3, *FRAME_SIZE[::-1]), torch.zeros(1, 4, SIDE, SIDE)
    free_axes = {2: "height", 3: "width"}
    proposer = trace(network.proposer, frame, MANIFEST.inputs, free_axes, MANIFEST.outputs)
    judge = trace(network.judge, crop, JUDGE.inputs, {0: "count"} | free_axes, JUDGE.outputs)
    proposing = InMemory.of_graph(MANIFEST, proposer)
    original = JudgingSegmenter(
        InMemory(MANIFEST, in_pytorch(network.proposer)), Judge(MANIFEST, in_pytorch(network.judge))
    )
    exported = JudgingSegmenter(proposing, Judge(MANIFEST, _running(judge)))
    pictures = [*rendered_pictures(), *users_pictures(photos, USERS_PHOTOS)]
    parity = _compare(original, exported, pictures, exact=True)
    require(parity, "the ONNX model cannot be shown to equal the original")
    yield f"Parity:  {parity.summary}"
    yield f"Float:   {cost(proposer + judge, parity)}"

    if int8:
        pictures = users_pictures(photos, INT8_PHOTOS)
        proposer = _int8_proposer(proposer, pictures[::2])
        judge = with_int8_products(judge, lambda node: "/blocks." in node.name)
        candidate = JudgingSegmenter(
            InMemory.of_graph(MANIFEST, proposer), Judge(MANIFEST, _running(judge))
        )
        parity = _compare(exported, candidate, pictures[1::2], exact=False)
        require(parity, "int8 harms this model, so export it without --int8")
        yield f"Int8:    {cost(proposer + judge, parity)}"
        yield f"         {parity.summary}"

    with staged(output) as folder:
        write_model(folder, _manifest(judge, checkpoint, int8, threshold), proposer)
        (folder / JUDGE_FILE).write_bytes(judge)
        write_trainable(folder, weights)
    yield written(output)


def _int8_proposer(graph: bytes, pictures: Sequence[Picture]) -> bytes:
    frames = (
        normalised(
            resized(shown.pixels, MANIFEST.resize.size_for(shown.width, shown.height)), MANIFEST
        )
        for shown in pictures
    )
    return with_int8_convolutions(
        graph, frames, lambda node: bool(_INT8_LAYERS.match(node.name)), usual_range=True
    )


def _manifest(
    judge: bytes, checkpoint: str, int8: bool, threshold: float | None
) -> SegmenterManifest:
    origin = {"checkpoint": checkpoint, "precision": "int8" if int8 else "float32"}
    changes = {
        "origin": MANIFEST.origin.model_copy(update=origin),
        "judge": JUDGE.model_copy(update={"sha256": hashlib.sha256(judge).hexdigest()}),
        "threshold": MANIFEST.threshold if threshold is None else threshold,
    }
    return MANIFEST.model_copy(update=changes)


def _running(judge: bytes) -> Run:
    session = open_session(judge)
    return lambda crops: session.run(None, {JUDGE.inputs[0]: crops})


def _compare(
    reference: JudgingSegmenter,
    candidate: JudgingSegmenter,
    pictures: Sequence[Picture],
    exact: bool,
) -> Parity:
    found, seconds = [], []
    for segmenter in (reference, candidate):
        started = time.process_time()
        found.append([segmenter(picture) for picture in pictures])
        seconds.append((time.process_time() - started) / len(pictures))
    pairs = list(zip(pictures, *found, strict=True))
    return detections_parity(pairs, len(pictures), exact, (seconds[0], seconds[1]))
