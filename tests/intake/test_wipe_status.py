"""Each way in which "safe to wipe" could be wrong, or leave a person without the next step."""

import errno
import os
import shutil
import time

import pytest

from edge.intake import archive, copier, inventory
from edge.intake.cards import Card
from edge.intake.importer import CardImport
from edge.intake.medium import StaleMountError
from edge.render.card import save_photo
from tests.kit import START, copy, ground, make_card, wait_for

PHOTOS = "DCIM/100MEDIA"


def padded_card(folder, seed, count=96):
    """As from a camera that pads its files and has lost its clock."""
    (folder / PHOTOS).mkdir(parents=True)
    for number in range(count):
        path = folder / PHOTOS / f"IMG_{number:04}.JPG"
        path.write_bytes(f"{seed} {number}".encode().ljust(64))
        os.utime(path, (0, 0))
    return folder


def states(edge):
    return [(card["state"], card["not_copied"]) for card in edge.cards()]


def noted(workspace, folder, watched=False):
    job = CardImport(workspace, card := Card(folder, "Kivi"), watched=watched)
    job.note(card.take_inventory())
    return job


@pytest.mark.parametrize("second_path", ["CARD@1", "CARD@2"])
def test_a_look_alike_never_finishes_a_pulled_card(edge, workspace, tmp_path, second_path):
    copy(workspace, padded_card(tmp_path / "CARD@1", "A"), batches=1)
    shutil.rmtree(tmp_path / "CARD@1")
    copy(workspace, padded_card(tmp_path / second_path, "B"))
    assert states(edge) == [("pulled_early", 64), ("safe", 0)]
    assert "64 files are not copied. Put it back" in edge.cards()[0]["verdict"]

    shutil.rmtree(tmp_path / second_path)
    copy(workspace, padded_card(tmp_path / "CARD@1", "A"))
    copy(workspace, tmp_path / "CARD@1")
    assert states(edge) == [("safe", 0), ("replaced" if second_path == "CARD@1" else "safe", 0)]
    assert len(edge.archived()) == 192


def test_a_card_that_is_pulled_before_its_first_file_is_known_again(edge, workspace, tmp_path):
    noted(workspace, padded_card(tmp_path / "CARD@1", "A"))
    shutil.rmtree(tmp_path / "CARD@1")
    copy(workspace, padded_card(tmp_path / "CARD@2", "A"))
    assert states(edge) == [("safe", 0)]


def test_a_card_that_shares_only_its_copied_photos_is_another_card(edge, workspace, tmp_path):
    copy(workspace, first := padded_card(tmp_path / "CARD@1", "A"), batches=1)
    second = padded_card(tmp_path / "CARD@2", "B")
    for path in sorted((first / PHOTOS).iterdir())[:32]:
        shutil.copy2(path, second / PHOTOS)
    shutil.rmtree(first)
    copy(workspace, second)
    assert states(edge) == [("pulled_early", 64), ("safe", 0)]


def test_a_returned_card_counts_what_is_left_to_copy_and_to_read_again(edge, workspace, tmp_path):
    copy(workspace, padded_card(tmp_path / "CARD@1", "A"), batches=1)
    shutil.rmtree(tmp_path / "CARD@1")
    copy(workspace, padded_card(tmp_path / "CARD@2", "A"), batches=1)
    said = "32 files are not copied; 32 files are copied earlier, but still to be read again"
    assert said in edge.cards()[0]["verdict"]
    assert len(edge.archived()) == 64


@pytest.mark.parametrize("name", ["IMG_0095.JPG", "IMG_0095.CR2"])
def test_a_vanished_file_is_not_written_off_until_a_person_closes(edge, workspace, tmp_path, name):
    card = padded_card(tmp_path / "card", "A")
    vanishing = (card / PHOTOS / "IMG_0095.JPG").rename(card / PHOTOS / name)
    (card / PHOTOS / ".IMG_0096.JPG.x7Qa2b").write_text("a copying program's own")
    (card / "z.JPG.part").write_text("another")
    copy(workspace, card, batches=1)
    vanishing.unlink()
    (card / "z.JPG.part").unlink()
    (card / PHOTOS / "other.JPG").write_bytes(b"of the same size".ljust(64))
    copy(workspace, card)
    (summary,) = edge.cards()
    assert (summary["state"], summary["not_copied"]) == ("failed", 1)
    assert [trouble["file"] for trouble in summary["troubles"]] == [f"{PHOTOS}/{name}"]
    assert "edge close 1" in summary["verdict"]
    assert "Safe to wipe" in edge("close", 1).stdout


def test_an_import_is_closed_only_when_its_card_is_out(edge, workspace, tmp_path):
    copy(workspace, card := padded_card(tmp_path / "CARD@1", "A"), batches=1)
    assert "64 files are not copied" in edge.fails("close", 1)
    shutil.rmtree(card)
    assert "64 files are not copied. It was closed on" in edge("close", 1).stdout
    assert (states(edge), edge.cards()[0]["safe_to_wipe"]) == ([("closed", 64)], False)
    edge("close", 1, "--reopen")
    assert states(edge) == [("pulled_early", 64)]
    edge("close", 1)
    copy(workspace, padded_card(tmp_path / "CARD@2", "A"), batches=1)
    shutil.rmtree(tmp_path / "CARD@2")
    assert states(edge) == [("pulled_early", 32)]


def test_a_read_error_and_a_pull_give_the_true_number(edge, workspace, tmp_path, monkeypatch):
    def failing(path):
        if path.name == "IMG_0002.JPG":
            raise OSError(errno.EIO, "Input/output error")
        return archive.checksum(path)

    monkeypatch.setattr(copier, "checksum", failing)
    copy(workspace, card := padded_card(tmp_path / "card", "A"), batches=1)
    assert "65 files are not copied. Mend the cause" in edge.cards()[0]["verdict"]
    copy(workspace, card)
    shutil.rmtree(card)
    assert "removed too early; 1 file is not copied. Put it back" in edge.cards()[0]["verdict"]


def test_not_copied_and_damaged_are_told_apart(edge, tmp_path):
    (make_card(tmp_path / "Kivi", 1) / "cut.jpg").write_bytes(b"\xff\xd8")
    said = edge("run", tmp_path / "Kivi", exit_code=3).stdout
    assert "cut.jpg: archived, but damaged" in said
    assert "copy the damaged files again" in said
    assert ("not copied" in said, "Safe to wipe" in said) == (False, True)


@pytest.mark.parametrize("finder", ["verify", "backup"])
def test_a_damaged_copy_makes_its_cards_unsafe_until_one_is_imported_again(
    edge, workspace, tmp_path, finder
):
    for name in ("first", "second"):
        copy(workspace, padded_card(tmp_path / name, "A", 2))
    victim = edge.data / "archive" / edge.archived()[0]
    whole = victim.read_bytes()
    victim.write_bytes(whole[::-1])
    edge(finder, *([tmp_path / "backup"] if finder == "backup" else []), exit_code=3)
    assert states(edge) == [("damaged", 0)] * 2
    assert "1 file is damaged in the archive" in edge.cards()[0]["verdict"]
    copy(workspace, tmp_path / "first")
    assert (states(edge), victim.read_bytes()) == ([("safe", 0)] * 2, whole)


def test_the_state_is_not_safe_while_another_card_is_at_the_path(edge, workspace, tmp_path):
    copy(workspace, card := padded_card(tmp_path / "card", "A", 2))
    shutil.rmtree(card)
    assert "unless it has been in a camera" in edge.cards()[0]["verdict"]
    padded_card(card, "B", 2)
    (summary,) = edge.cards()
    assert (summary["state"], summary["safe_to_wipe"]) == ("replaced", False)
    assert summary["verdict"].startswith("Do not wipe")


def test_pulling_a_card_does_not_make_it_safe_again(edge, workspace, tmp_path):
    copy(workspace, card := padded_card(tmp_path / "card", "A", 2))
    (card / "late.JPG").write_text("late")
    assert states(edge) == [("copying", 1)]
    shutil.rmtree(card)
    assert states(edge) == [("pulled_early", 1)]


def test_retry_copies_what_a_finished_card_has_gained_or_lost(edge, tmp_path):
    edge("run", card := make_card(tmp_path / "Kivi", 2))
    save_photo(card / "late.JPG", ground(7), START)
    (edge.data / "archive" / edge.archived()[0]).unlink()
    assert "Safe to wipe" in edge("retry").stdout
    assert len(edge.archived()) == 3


def test_photos_in_trash_and_system_folders_are_archived_and_named(edge, tmp_path):
    card = make_card(tmp_path / "Kivi", 1)
    kept = [
        "$RECYCLE.BIN/S-1-5/$R1.JPG",
        ".Trash-1000/files/a.jpg",
        ".Trashes/501/b.JPG",
        "._x/c.JPG",
        "System Volume Information/d.jpg",
        "lost+found/#1234",
    ]
    for seed, name in enumerate(kept):
        save_photo(tmp_path / "photo.jpg", ground([5, seed]), START)
        (card / name).parent.mkdir(parents=True)
        (tmp_path / "photo.jpg").rename(card / name)
    (card / "System Volume Information/WPSettings.dat").write_text("Windows")
    said = edge("run", card).stdout
    assert all(name in said for name in kept)
    (summary,) = edge.cards()
    assert (summary["discarded"], summary["safe_to_wipe"]) == (kept, True)
    assert (len(edge.archived()), edge.count("photos")) == (7, 1)


def test_a_batch_that_a_swap_interrupts_counts_for_nothing(edge, workspace, tmp_path, monkeypatch):
    """The virtual machine shows this on a real kernel. Here the swap comes at a chosen moment."""
    insertion = ["boot.1"]

    def insertion_of(path):
        if insertion[0] is None:
            raise StaleMountError(path)
        return insertion[0]

    def swapping(path):
        if path.name == "IMG_0040.JPG":
            insertion[0] = None
        return archive.checksum(path)

    monkeypatch.setattr(inventory, "insertion_of", insertion_of)
    monkeypatch.setattr(copier, "checksum", swapping)
    copy(workspace, padded_card(tmp_path / "card", "A"))
    assert (states(edge), len(edge.archived())) == ([("pulled_early", 64)], 32)
    assert "pulled out or swapped" in edge.fails("run", tmp_path / "card")


def test_a_watched_folder_is_not_safe_while_it_may_still_grow(edge, tmp_path):
    card, inbox = make_card(tmp_path / "card", 3), tmp_path / "inbox"
    (inbox / "Kivi").mkdir(parents=True)
    first, second, third = sorted((card / PHOTOS).iterdir())
    edge.configure(quiet_seconds=5, settle_seconds=0.2)
    with edge.serving("watch", inbox):
        for copied, photo in enumerate((first, second), 1):
            shutil.copy(photo, inbox / "Kivi")
            wait_for(lambda: edge.count("photos") == copied)
            assert "files were still arriving" in edge.cards()[0]["verdict"]
        (inbox / "Kivi" / third.name).write_bytes(third.read_bytes()[:4000])
        wait_for(lambda: "Copy the card here again" in edge.cards()[0]["verdict"])
        assert states(edge) == [("failed", 0)]
        shutil.copy(third, inbox / "Kivi")
        finished = time.monotonic()
        wait_for(lambda: edge.cards()[0]["safe_to_wipe"])
        assert time.monotonic() - finished > 5
    assert (edge.count("photos"), len(edge.archived())) == (3, 3)


def test_a_person_can_accept_a_watched_folder_that_ends_in_half_a_photo(edge, workspace, tmp_path):
    workspace.config = workspace.config.model_copy(update={"quiet_seconds": 0})
    (make_card(tmp_path / "Kivi", 1) / "last.jpg").write_bytes(b"\xff\xd8")
    list(noted(workspace, tmp_path / "Kivi", watched=True).copy())
    assert "last.jpg, cannot be read whole" in edge.cards()[0]["verdict"]
    assert "Safe to wipe" in edge("close", 1).stdout


@pytest.mark.parametrize("name", ["IMG_0004.JPG.part", ".IMG_0004.JPG.x7Kq2a"])
def test_half_a_photo_under_a_temporary_name_keeps_a_folder_unsafe(edge, workspace, tmp_path, name):
    card = make_card(tmp_path / "card")
    (card / PHOTOS / name).write_bytes((card / PHOTOS / "IMG_0001.JPG").read_bytes()[:999])
    list(noted(workspace, card, watched=True).copy())
    edge.sql("UPDATE imports SET quiet_at = 1")
    assert "Copy the card here again" in edge.cards()[0]["verdict"]
    make_card(card, 4)  # rsync leaves the remains of its first try
    list(noted(workspace, card, watched=True).copy())
    edge.sql("UPDATE imports SET quiet_at = 1")
    assert edge.cards()[-1]["safe_to_wipe"]


def test_a_card_that_left_with_files_it_had_gained_resumes(edge, workspace, tmp_path):
    copy(workspace, card := make_card(tmp_path / "CARD@1"))
    shutil.copy(make_card(tmp_path / "more", 4) / PHOTOS / "IMG_0004.JPG", card / PHOTOS)
    assert states(edge) == [("copying", 1)]
    card.rename(tmp_path / "CARD@2")
    assert "Put it back" in edge.cards()[0]["verdict"]
    copy(workspace, tmp_path / "CARD@2")
    assert states(edge) == [("safe", 0)]


def test_a_backup_gives_a_closed_import_its_second_copy(edge, workspace, tmp_path):
    job = noted(workspace, card := make_card(tmp_path / "card"))
    (card / PHOTOS / "IMG_0002.JPG").unlink()
    list(job.copy())
    edge("close", 1)
    edge("backup", tmp_path / "backup")
    assert edge.cards()[0]["copies"] == 2
