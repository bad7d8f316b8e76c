import shutil

import pytest
import torch
from edge_export.segmenter.people import REHEARSAL_FILE, read_rehearsal, to_check, to_rehearse
from edge_export.segmenter.shelving import composer_for
from edge_export.splitting import score_on
from edge_export.trainer import CHECKPOINT_FILE
from safetensors.torch import load_file

from edge.inference.model import default_folder
from edge.parsing.labels.photo import LabelledPhoto
from tests.kit import real


class TrainedError(Exception):
    pass


def test_people_are_checked_apart_from_what_was_learnt_and_rehearsed(tmp_path):
    def photo(day, hour):
        path = tmp_path / f"{day}-{hour}.jpg"
        path.write_text(path.name)
        return LabelledPhoto(path, [], "Kivi", f"2026-05-{day:02}T{hour}:00:00")

    people = [photo(day, hour) for day in range(1, 21) for hour in (10, 12)]
    learnt, scored = people[:1], [photo(day, 14) for day in range(2, 10)]
    split = score_on(learnt, scored)
    rehearsed = to_rehearse([*people, *people], split)
    checked = to_check([*people, *people], split, rehearsed)
    assert sorted([learnt[0].path, *checked, *(photo.path for photo in rehearsed)]) == sorted(
        photo.path for photo in people
    )
    assert 0 < len(rehearsed) <= len(checked)
    others = [*scored, *(photo for photo in people if photo.path in checked)]
    days = [{photo.taken_at[:10] for photo in photos} for photos in (rehearsed, others)]
    assert days[0].isdisjoint(days[1])


def test_fine_tuning_on_seals_rehearses_people_and_keeps_its_statistics(
    edge, tmp_path, monkeypatch
):
    people, run, collections = tmp_path / "people", tmp_path / "run", []
    people.mkdir()
    for name in ("000000368212.jpg", "000000229358.jpg", "000000434204.jpg", "000000183709.jpg"):
        shutil.copy(next(real("no-seals/people-boats-animals").rglob(name)), people)

    def noting(collection):
        collections.append(collection)
        return composer_for(collection)

    def stop(*_):
        raise TrainedError

    monkeypatch.setattr("edge_export.segmenter.shelving.composer_for", noting)
    monkeypatch.setattr("edge_export.convert.own_segmenter.export_own", stop)
    training = "train", "segmenter", real("seals/aerial/train.json"), "--output", run, "--steps", 1
    for arguments in (("--people", people), ()):  # a resumed training keeps its rehearsal
        with pytest.raises(TrainedError):
            edge(*training, *arguments)

    rehearsed = read_rehearsal(run / REHEARSAL_FILE)
    assert 1 <= len(rehearsed) <= 2
    for photo in rehearsed:
        assert photo.path.parent == people
        assert "person" in {instance.label for instance in photo.instances if not instance.ignored}
    for collection in collections:
        assert [source.photo for source in collection.training[-1]] == rehearsed
    before = load_file(default_folder("segmenter") / "trainable.safetensors")
    after = load_file(run / CHECKPOINT_FILE)
    changed = {name for name in after if not torch.equal(after[name], before[name].to(after[name]))}
    assert "proposer.predict.weight" in changed
    assert not any("running_" in name for name in changed)
