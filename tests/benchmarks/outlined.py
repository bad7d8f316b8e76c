"""Analyse cards whose outlines are known, with no segmenter."""

from pathlib import Path

from edge.analysis.once import catch_up
from edge.analysis.results import save_run
from edge.intake.cards import Card
from edge.intake.importer import CardImport
from edge.review.workspace import open_workspace
from edge.segment.detection import Detection
from edge.segment.runs import Finding, Segmented
from edge.store import photos


def analyse_outlined(config, cards, outlined):
    """`outlined` gives a photo's size and its one seal's outline."""
    with open_workspace(config) as workspace:
        for import_id, root in enumerate(sorted(cards.iterdir()), 1):
            card = Card(root, root.name)
            job = CardImport(workspace, card)
            job.note(card.take_inventory())
            list(job.copy())
            for photo in photos.photos_of(workspace.store, import_id):
                size, outline = outlined(Path(photo.source_path))
                seal = Finding(0, Detection("seal", 1, outline), (0, 0))
                save_run(workspace, [photo], [Segmented(*size, [seal])], [None])
        catch_up(workspace)
