"""What each architecture's converter hands over to be checked and written."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Generic, Self

import torch
from torch import Tensor, nn

from edge.arrays import Floats
from edge.inference.model import Kind, open_session

from .checkpoint import Weights

Run = Callable[[Floats], list[Floats]]
Quantise = Callable[[bytes, Iterable[Floats]], bytes]  # given the graph and sample inputs


@dataclass(frozen=True)
class InMemory(Generic[Kind]):
    """Stands in for a model folder, so that the runtime's own stages can drive it."""

    manifest: Kind
    run: Run

    @staticmethod
    def of_graph(manifest: Kind, graph: bytes) -> "InMemory[Kind]":
        session = open_session(graph)
        outputs = list(manifest.outputs)
        return InMemory(manifest, lambda batch: session.run(outputs, {manifest.inputs[0]: batch}))


@dataclass(frozen=True)
class Conversion(Generic[Kind]):
    manifest: Kind
    graph: bytes
    original: Run  # the model as it came, behind the manifest's signature
    to_int8: Quantise
    trainable: Weights | None = None
    to_partly_int8: Quantise | None = None  # for a model that `to_int8` harms

    def amended(self, **changes: object) -> Self:
        return replace(self, manifest=self.manifest.model_copy(update=changes))

    def with_origin(self, **changes: object) -> Self:
        return self.amended(origin=self.manifest.origin.model_copy(update=changes))


def in_pytorch(module: nn.Module) -> Run:
    def run(batch: Floats) -> list[Floats]:
        with torch.no_grad():
            outputs = module.eval()(torch.from_numpy(batch))
        return list(map(Tensor.numpy, (outputs,) if isinstance(outputs, Tensor) else outputs))

    return run
