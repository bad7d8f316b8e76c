"""Check a conversion, make it int8 if asked, and write its folder."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from edge.errors import EdgeError
from edge.inference.model import Kind

from ..folder import staged, write_model, write_trainable
from .conversion import Conversion, InMemory
from .parity import Check, Parity
from .samples import rendered_pictures, users_pictures

USERS_PHOTOS = 6
INT8_PHOTOS = 40  # half to calibrate on, and half to judge by


def finish(
    conversion: Conversion[Kind],
    check: Check[Kind],
    output: Path,
    photos: Sequence[Path],
    int8: bool,
) -> Iterator[str]:
    """Yields the lines of its report."""
    manifest, graph = conversion.manifest, conversion.graph
    yield f"Model:   {manifest.origin.architecture}"
    pictures = [*rendered_pictures(), *users_pictures(photos, USERS_PHOTOS)]
    exported = InMemory.of_graph(manifest, graph)
    parity = check.compare(InMemory(manifest, conversion.original), exported, pictures, True)
    require(parity, "the ONNX model cannot be shown to equal the original")
    yield f"Parity:  {parity.summary}"
    yield f"Float:   {cost(graph, parity)}; the original takes {1000 * parity.seconds[0]:,.0f} ms"

    if int8:
        pictures = users_pictures(photos, INT8_PHOTOS)
        for quantise in filter(None, (conversion.to_int8, conversion.to_partly_int8)):
            if quantise is conversion.to_partly_int8:
                yield "         Int8 throughout harms this model, so its ResNet stays in float"
            graph = quantise(conversion.graph, check.inputs(manifest, pictures[::2]))
            candidate = InMemory.of_graph(manifest, graph)
            if (parity := check.compare(exported, candidate, pictures[1::2], False)).passed:
                break
        require(parity, "int8 harms this model, so export it without --int8")
        gain = parity.seconds[0] / parity.seconds[1]
        yield f"Int8:    {cost(graph, parity)}; {gain:.1f} times as fast as float"
        yield f"         {parity.summary}"
        manifest = conversion.with_origin(precision="int8").manifest

    with staged(output) as folder:
        write_model(folder, manifest, graph)
        if conversion.trainable:
            write_trainable(folder, conversion.trainable)
    yield written(output)


def written(output: Path) -> str:
    return f"Written. To put it to use: edge use {shlex.quote(str(output))}"


def require(parity: Parity, otherwise: str) -> None:
    if not parity.passed:
        raise EdgeError(f"{otherwise}: {parity.summary}. Nothing was written")


def cost(graph: bytes, parity: Parity) -> str:
    return f"{len(graph) / 1e6:,.1f} MB, {1000 * parity.seconds[1]:,.0f} ms of one core for a photo"
