"""Which models and which identification method are in use, and the stages built from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge.analysis.workers import use_one_thread
from edge.config import Config, Method
from edge.describe.describer import REVISION, Describer, pattern_patches
from edge.describe.hotspotter import root_sift
from edge.describe.norppa import NorppaPatches
from edge.inference.manifest import (
    AffNetManifest,
    HardNetManifest,
    PatternManifest,
    SegmenterManifest,
)
from edge.inference.model import Model
from edge.segment.segmenter import Segmenter

if TYPE_CHECKING:
    from edge.match.gallery import Gallery, Load


@dataclass(frozen=True)
class Models:
    """Small enough to send to a worker with every job."""

    segmenter: Path
    hardnet: Path
    pattern: Path | None = None
    affnet: Path | None = None
    threshold: float | None = None
    method: Method = "default"
    every_frame: bool = False

    @staticmethod
    def of(config: Config) -> "Models":
        return Models(**{name: getattr(config, name) for name in Models.__dataclass_fields__})

    def in_use(self) -> dict[str, Model[Any]]:
        """By kind."""
        return {"segmenter": Model(self.segmenter, SegmenterManifest)} | self._describing()

    def require(self) -> None:
        for model in self.in_use().values():
            model.verified_bytes()

    def description_key(self) -> tuple[str, dict[str, Any]]:
        """The model and settings that descriptors depend on."""
        checksums = [model.manifest.sha256 for model in self._describing().values()]
        return "+".join(checksums), {"method": self.method, "revision": REVISION}

    def make_segmenter(self) -> Segmenter:
        return Segmenter(Model(self.segmenter, SegmenterManifest), self.threshold)

    def make_describer(self) -> Describer:
        models = self._describing()
        norppa = NorppaPatches(models.get("pattern"), models.get("affnet"))
        sample = (
            norppa
            if self.method == "norppa"
            else root_sift
            if self.method == "hotspotter"
            else pattern_patches
        )
        return Describer(sample, models.get("hardnet"))

    def make_gallery(self, load: "Load", thorough: bool = True) -> "Gallery":
        # Workers never match, and start sooner without the search library.
        from edge.match.hotspotter import HotSpotter
        from edge.match.matcher import Matcher
        from edge.match.norppa import Norppa

        use_one_thread()  # more would only spin, on cores that the workers need
        if self.method == "hotspotter":
            return HotSpotter(load)
        manifest = Model(self.hardnet, HardNetManifest).manifest
        return (
            Norppa(load, manifest.dimensions)
            if self.method == "norppa"
            else Matcher(load, manifest, thorough)
        )

    def _describing(self) -> dict[str, Model[Any]]:
        models: dict[str, Model[Any]] = {}
        if self.method != "hotspotter":
            models["hardnet"] = Model(self.hardnet, HardNetManifest)
        if self.method == "norppa" and self.pattern:
            models["pattern"] = Model(self.pattern, PatternManifest)
        if self.method == "norppa" and self.affnet:
            models["affnet"] = Model(self.affnet, AffNetManifest)
        return models
