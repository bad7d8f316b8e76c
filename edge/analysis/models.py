"""Which models and which identification method are in use, and the stages built from them."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge.analysis.worker import use_one_thread
from edge.config import Config, Method
from edge.describe.describer import REVISION, Describer, pattern_patches
from edge.describe.hotspotter import root_sift
from edge.describe.norppa import NorppaPatches
from edge.inference.manifest import (
    AffNetManifest,
    HardNetManifest,
    PatternManifest,
    PostureManifest,
    SegmenterManifest,
)
from edge.inference.model import Model
from edge.learn.features import FeatureReader
from edge.match import ranking
from edge.segment.segmenter import Segmenter, open_segmenter

if TYPE_CHECKING:
    from edge.match.gallery import Gallery, Load

INDEX_FOLDER = "index"  # in the data folder. All of it can be made again


@dataclass(frozen=True)
class Models:
    """Small enough to send to a worker with every job."""

    segmenter: Path
    hardnet: Path
    posture: Path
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
            model.verify()

    def description_key(self) -> tuple[str, dict[str, Any]]:
        """The model and settings that descriptors depend on."""
        checksums = [model.manifest.checksum for model in self._describing().values()]
        return "+".join(checksums), {"method": self.method, "revision": REVISION}

    def matching_key(self) -> tuple[str, dict[str, Any]]:
        """The model and settings that scores depend on."""
        model, settings = self.description_key()
        return model, settings | {"matching": ranking.REVISION}

    def index_file(self, data: Path, name: str) -> Path:
        key = zlib.crc32(repr(self.description_key()).encode())
        return data / INDEX_FOLDER / f"{name}-{self.method}-{key:08x}.npz"

    def make_segmenter(self) -> Segmenter:
        return open_segmenter(self.segmenter, self.threshold)

    def feature_reader(self) -> FeatureReader:
        segmenter = self.make_segmenter()
        return FeatureReader(segmenter.manifest, segmenter.threshold)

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
        return Describer(sample, models.get("hardnet"), models["posture"], self.method == "default")

    def make_gallery(
        self, load: "Load", file: Path | None = None, of_waiting: bool = False
    ) -> "Gallery":
        """For the catalogue, or for the waiting sightings. `file` keeps its index."""
        # Workers never match, and start sooner without the search library.
        from edge.match.hotspotter import HotSpotter
        from edge.match.matcher import FOR_CATALOGUE, FOR_WAITING, Matcher
        from edge.match.norppa import Norppa

        use_one_thread()  # more would only spin, on cores that the workers need
        if self.method == "hotspotter":
            return HotSpotter(load, file)
        manifest = Model(self.hardnet, HardNetManifest).manifest
        return (
            Norppa(load, manifest.dimensions)
            if self.method == "norppa"
            else Matcher(load, manifest, FOR_WAITING if of_waiting else FOR_CATALOGUE, file)
        )

    def _describing(self) -> dict[str, Model[Any]]:
        models: dict[str, Model[Any]] = {"posture": Model(self.posture, PostureManifest)}
        if self.method != "hotspotter":
            models["hardnet"] = Model(self.hardnet, HardNetManifest)
        if self.method == "norppa" and self.pattern:
            models["pattern"] = Model(self.pattern, PatternManifest)
        if self.method == "norppa" and self.affnet:
            models["affnet"] = Model(self.affnet, AffNetManifest)
        return models
