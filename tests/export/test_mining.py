import shutil

from edge.parsing.labels.formats import read_labels
from tests.kit import real


def test_mining_follows_a_link_and_names_a_photo_that_it_leaves_out(edge, tmp_path):
    folder, elsewhere = tmp_path / "photos/seals", tmp_path / "elsewhere"
    folder.mkdir(parents=True)
    assert "found no photos" in edge.fails("train", "mine", folder, "--label", "seal")
    elsewhere.mkdir()
    shutil.copy(min(real("seals/field/train").glob("ringed*.jpg")), elsewhere)
    (folder / "linked").symlink_to(elsewhere)
    (folder / "empty.jpg").touch()
    said = edge("train", "mine", folder, "--label", "seal")
    assert "empty.jpg is left out: the file is empty" in said.stderr
    (photo,) = read_labels(tmp_path / "photos/seals.json")
    assert (photo.path.is_file(), [seal.label for seal in photo.instances]) == (True, ["seal"])
