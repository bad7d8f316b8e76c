import csv
import errno
import os
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from edge.intake import archive, copier
from edge.media.banner import can_read_banners
from edge.render.card import save_photo
from tests.kit import START, copy, ground, make_card, real

FIRST = "DCIM/100MEDIA/IMG_0001.JPG"


def test_real_cameras_files_get_their_true_times(edge):
    card = real("cards/mixed")
    edge("run", card, exit_code=3)
    stored = {
        path.removeprefix(f"{card.resolve()}/"): rest
        for path, *rest in edge.sql("SELECT source_path, taken_at, status FROM photos")
    }
    with card.with_suffix(".csv").open(encoding="utf-8") as file:
        truth = {row["file"]: row["taken"] or None for row in csv.DictReader(file)}
    truth["DCIM/100RECNX/RCNX0003.AVI"] = "2019-05-19T01:10:38"  # in its header and its banner
    if can_read_banners():
        truth["DCIM/100EK113/06260048.mp4"] = "2016-06-26T12:04:38"
        truth["DCIM/103MEDIA/grey.jpg"] = "2010-08-04T08:43:15"
    assert {path: time for path, (time, _) in stored.items()} == truth
    assert [path for path, (_, status) in stored.items() if status == "failed"] == [
        "DCIM/103MEDIA/cut short.jpg"
    ]
    assert edge.count("photos WHERE time_source = 'MakerNote'") == 3
    assert edge.count("photos WHERE seal_count > 0") == 0


def test_every_file_is_accounted_for_and_archived_by_station_and_date(edge, tmp_path):
    card = make_card(tmp_path / "Kivi", 2, minutes=0)
    shutil.copy(card / FIRST, card / "DCIM/copy.jpg")
    (card / ".Trashes").mkdir()
    for name in ("._IMG_0001.JPG", "Thumbs.db", ".Trashes/._old.jpg", "LOG.TXT"):
        (card / name).write_text(name)
    (summary,) = edge.json("run", card)
    assert summary["files"] == {
        "found": 6,
        "stored": 3,
        "duplicate": 1,
        "skipped": 2,
        "failed": 0,
        "waiting": 0,
    }
    assert summary["not_analysed"] == ["LOG.TXT"]
    assert [path.rpartition("_")[0] for path in edge.archived()] == [
        "Kivi/2026-05-20/080000_IMG_0001",
        "Kivi/2026-05-20/080000_IMG_0002",
        "Kivi/undated/LOG",
    ]
    assert (edge.data / "archive" / edge.archived()[0]).read_bytes() == (card / FIRST).read_bytes()


def test_odd_names_give_the_same_result(edge, tmp_path):
    card = tmp_path / "Ladožskoje озеро"
    names = [
        "a b.jpeg",
        "Норпа.JPG",
        os.fsdecode(b"j\xe4rvi.jpg"),
        "\x1b[31m.jpg",
        "x" * 240 + ".jpg",
    ]
    for seed, name in enumerate(names):
        save_photo(card / name, ground(seed), START)
    said = edge("run", card).stdout
    assert edge.sql("SELECT status, station, count(*) FROM photos GROUP BY 1") == [
        ("done", card.name, 5)
    ]
    assert "Safe to wipe" in said
    assert "\x1b" not in edge("detect", card).stdout


def test_a_files_own_date_is_never_the_capture_time(edge, workspace, tmp_path):
    copy(workspace, make_card(tmp_path / "card", 1, start=None))
    assert edge.sql("SELECT taken_at, time_source FROM photos") == [(None, None)]


def test_a_wiped_and_refilled_card_is_never_taken_for_the_old_one(edge, workspace, tmp_path):
    card = make_card(tmp_path / "card")
    copy(workspace, card)
    times = {path: path.stat().st_mtime_ns for path in card.rglob("*.JPG")}
    make_card(card, seed=1)
    for path, time in times.items():
        os.utime(path, ns=(time, time))
    assert not edge.cards()[0]["safe_to_wipe"]
    copy(workspace, card)
    assert ([one["safe_to_wipe"] for one in edge.cards()], edge.count("photos")) == (
        [False, True],
        6,
    )


def test_a_finished_card_is_not_read_again(workspace, tmp_path, monkeypatch):
    card = make_card(tmp_path / "card")
    copy(workspace, card)
    read = []
    monkeypatch.setattr(
        copier, "checksum", lambda path: read.append(path.name) or archive.checksum(path)
    )
    save_photo(card / "new.jpg", ground(9), START)
    copy(workspace, card)
    assert read == ["new.jpg"]


def test_a_card_that_is_pulled_early_resumes_under_another_path(edge, workspace, tmp_path):
    card = make_card(tmp_path / "CARD@1", 40)
    copy(workspace, card, batches=1)
    card.rename(tmp_path / "CARD@2")
    assert not edge.cards()[0]["safe_to_wipe"]
    copy(workspace, tmp_path / "CARD@2")
    (summary,) = edge.cards()
    assert (summary["safe_to_wipe"], summary["files"]["found"], edge.count("photos")) == (
        True,
        40,
        40,
    )


def test_a_file_that_was_still_growing_is_replaced_by_its_whole(edge, workspace, tmp_path):
    card = make_card(tmp_path / "card", 2)
    whole = (card / FIRST).read_bytes()
    (card / FIRST).write_bytes(whole[:2000])
    copy(workspace, card)
    (card / FIRST).write_bytes(whole)
    assert "1 file is not copied" in edge.cards()[0]["verdict"]
    copy(workspace, card)
    assert (edge.count("photos"), len(edge.archived()), edge.cards()[0]["safe_to_wipe"]) == (
        2,
        2,
        True,
    )


def test_a_read_error_is_never_safe_and_a_retry_mends_it(edge, workspace, tmp_path, monkeypatch):
    def failing(path):
        if path.name == "IMG_0002.JPG":
            raise OSError(errno.EIO, "Input/output error")
        return archive.checksum(path)

    with monkeypatch.context() as patch:
        patch.setattr(copier, "checksum", failing)
        copy(workspace, make_card(tmp_path / "card"))
    (summary,) = edge.cards()
    assert (summary["state"], summary["troubles"][0]["reason"]) == (
        "failed",
        "not copied: Input/output error",
    )
    edge("retry")
    assert edge.cards()[0]["safe_to_wipe"]


def test_a_copy_that_reads_back_wrong_is_never_safe(edge, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "_blocks", lambda source: [source.read_bytes()[:-1] + b"?"])
    copy(workspace, make_card(tmp_path / "card", 1))
    assert (edge.cards()[0]["state"], edge.archived(), edge.count("photos")) == ("failed", [], 0)


def test_a_photo_is_on_the_disk_before_it_is_on_record(edge, workspace, tmp_path, monkeypatch):
    synced, fsync = [], os.fsync

    def noting(descriptor):
        synced.append((Path(f"/proc/self/fd/{descriptor}").resolve(), edge.count("originals")))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", noting)
    copy(workspace, make_card(tmp_path / "card", 1))
    folder = edge.data / "archive/Kivi/2026-05-20"
    assert {path for path, _ in synced} >= {folder, folder.parent, folder.parents[1]}
    assert any(path.parent.name == ".incoming" for path, _ in synced)
    assert ({recorded for _, recorded in synced}, edge.count("originals")) == ({0}, 1)


def test_a_duplicate_whose_copy_is_lost_is_copied_again(edge, workspace, tmp_path):
    copy(workspace, make_card(tmp_path / "card", 1))
    (edge.data / "archive" / edge.archived()[0]).unlink()
    assert "missing from the archive" in edge.cards()[0]["verdict"]
    copy(workspace, tmp_path / "card")
    assert (len(edge.archived()), edge.cards()[0]["safe_to_wipe"]) == (1, True)


def test_a_listing_error_is_never_safe(edge, tmp_path):
    card = make_card(tmp_path / "Kivi", 1)
    (card / "loop").symlink_to(card)
    assert edge.json("run", card)[0]["safe_to_wipe"]
    (card / "gone.jpg").symlink_to(tmp_path / "nowhere")
    assert "cannot list" in edge.json("run", card, exit_code=3)[0]["verdict"]


def test_an_empty_mount_point_and_in_place_are_never_safe(edge, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "found no files" in edge.fails("run", tmp_path / "empty")
    (summary,) = edge.json("run", make_card(tmp_path / "Kivi", 1), "--in-place")
    assert (
        summary["safe_to_wipe"],
        edge.archived(),
        edge.count("photos WHERE status = 'done'"),
    ) == (False, [], 1)


def test_a_full_disk_stops_the_copy_before_it_starts(edge, tmp_path):
    edge.configure(reserve_gb=10**9)
    assert "not enough free space" in edge.fails("run", make_card(tmp_path / "Kivi"))
    assert (edge.archived(), edge.cards()[0]["state"]) == ([], "failed")
    assert "Disk space" in edge("doctor", "--port", 0, exit_code=1).stdout


def test_an_archive_disk_that_is_not_mounted_is_never_replaced(edge, tmp_path):
    (tmp_path / "disk").mkdir()
    edge.configure(archive=tmp_path / "disk/archive")
    edge("run", make_card(tmp_path / "Kivi", 1))
    (tmp_path / "disk/archive").rename(tmp_path / "unmounted")
    assert "Mount its disk" in edge.fails("run", make_card(tmp_path / "Luoto", 1, seed=1))
    assert not (tmp_path / "disk/archive").exists()
    assert not any(one["safe_to_wipe"] for one in edge.cards())


def test_the_data_folder_inside_a_card_is_not_imported_and_keeps_it_unsafe(edge, tmp_path):
    make_card(tmp_path, 1)
    (summary,) = edge.json("run", tmp_path, exit_code=3)
    assert (summary["files"]["found"], summary["safe_to_wipe"]) == (1, False)


def test_unassigned_imports_are_never_pooled_and_can_be_moved(edge, tmp_path):
    edge("run", make_card(tmp_path / "NO NAME", 2), make_card(tmp_path / "sda1", 2, seed=1))
    assert edge.sql("SELECT station, count(DISTINCT run) FROM photos GROUP BY 1") == [(None, 2)]
    edge("assign", 2, "Kivi/../..")
    assert [path.split("/")[0] for path in edge.archived()] == ["Kivi_.._"] * 2 + ["unassigned"] * 2
    assert all(one["safe_to_wipe"] for one in edge.cards())


def test_a_reset_clock_is_flagged_and_a_shift_can_be_undone(edge, tmp_path):
    card = make_card(tmp_path / "Kivi", 2)
    for name, time in (
        ("IMG_0003.JPG", datetime(2026, 5, 19, 20, 20)),
        ("IMG_0004.JPG", datetime(2000, 1, 1)),
    ):
        save_photo(card / "DCIM/100MEDIA" / name, ground(time.day), time)
    assert "clock jumped back: IMG_0003.JPG" in edge("run", card).stdout
    state = "SELECT taken_at, clock_flag FROM photos ORDER BY source_path"
    before, files = edge.sql(state), edge.archived()
    assert [flag for _, flag in before] == [None, None, "clock jumped back", "impossible date"]
    edge("shift-clock", 1, "+12h", "--from", "img_0003.jpg", "--to", "IMG_0003.JPG")
    assert edge.sql(state)[2:] == [("2026-05-20T08:20:00", None), before[3]]
    edge("shift-clock", 1, "-1h")
    assert edge.sql(state)[0][0] == "2026-05-20T07:00:00"
    edge("shift-clock", 1, "0")
    assert (edge.sql(state), edge.archived()) == (before, files)


@pytest.mark.parametrize("zone", ["Europe/Helsinki", "America/Anchorage"])
def test_the_hosts_zone_and_daylight_saving_change_nothing(edge, tmp_path, zone):
    card = make_card(tmp_path / "Kivi", 1, start=datetime(2026, 3, 29, 3, 30))
    assert edge.start("run", card, env=os.environ | {"TZ": zone}).wait() == 0
    assert edge.column("SELECT taken_at FROM photos") == ["2026-03-29T03:30:00"]


def test_a_card_that_could_not_be_listed_never_turns_safe(edge, tmp_path):
    edge("run", make_card(tmp_path / "Luoto", 1))
    (tmp_path / "Kivi").mkdir()
    (tmp_path / "Kivi/DCIM").symlink_to(tmp_path / "gone")
    edge("run", tmp_path / "Kivi", exit_code=3)
    (tmp_path / "Kivi/DCIM").unlink()
    edge.fails("run", tmp_path / "Kivi")
    assert [one["safe_to_wipe"] for one in edge.cards()] == [True, False]


def test_options_and_a_later_name_reach_a_card_that_is_imported(edge, tmp_path):
    edge("run", make_card(tmp_path / "NO NAME", 1))
    edge("run", (tmp_path / "NO NAME").rename(tmp_path / "Luoto"))
    assert edge.column("SELECT station FROM photos") == ["Luoto"]
    edge("run", make_card(tmp_path / "WILDGAME", 1, seed=1))
    edge("run", tmp_path / "WILDGAME", "--station", "Kivi", "--survey")
    assert edge.sql("SELECT station, kind FROM imports WHERE id = 3") == [("Kivi", "survey")]


def test_retry_does_not_take_another_card_for_the_unfinished_one(edge, workspace, tmp_path):
    copy(workspace, make_card(tmp_path / "card", 33), batches=1)
    shutil.rmtree(tmp_path / "card")
    make_card(tmp_path / "card", 1, seed=1)
    assert "1 import unfinished" in edge("retry", exit_code=3).stdout
    assert edge.count("imports") == 1


def test_a_backup_disk_is_no_card(edge, survey, tmp_path):
    (tmp_path / "disk").mkdir()
    survey("backup", tmp_path / "disk/backup")
    assert "edge merge" in survey("run", tmp_path / "disk", exit_code=3).stdout
    assert survey.count("files WHERE import_id > 1") == 0


def test_each_folder_has_its_own_order_and_one_stray_time_flags_no_other(edge, tmp_path):
    (tmp_path / "Kivi").mkdir()
    (tmp_path / "Kivi/station.txt").write_text("Kivi")
    make_card(tmp_path / "Kivi/10.6.2026", 2, start=datetime(2026, 6, 10)).joinpath("DCIM").rename(
        tmp_path / "Kivi/10.6.2026/photos"
    )
    for number, time in enumerate((START, datetime(2026, 9, 1), START, datetime(2026, 5, 1))):
        save_photo(tmp_path / f"Kivi/20.5.2026/10{number}MEDIA/a.JPG", ground([7, number]), time)
    edge("run", tmp_path / "Kivi")
    assert edge.count("imports") == 1
    assert edge.column("SELECT clock_flag FROM photos ORDER BY source_path") == [
        *(None, None),
        *(None, "clock jumped ahead", None, "clock jumped back"),
    ]


def test_a_card_that_comes_again_says_where_its_photos_are_filed(edge, tmp_path):
    edge("run", make_card(tmp_path / "first", 2), "--station", "Wrong")
    said = edge("run", make_card(tmp_path / "second", 2), "--station", "Right").stdout
    assert "2 photos under Wrong, by an earlier import (edge assign 1 STATION)" in said


def test_reanalysing_without_the_photos_keeps_their_results(edge, tmp_path):
    edge("run", make_card(tmp_path / "Kivi", 2), "--in-place")
    before = edge.results()
    (tmp_path / "Kivi").rename(tmp_path / "unmounted")
    assert "Is their disk mounted?" in edge("reanalyse", "--all", exit_code=3).stderr
    assert edge.results() == before
