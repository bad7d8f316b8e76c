"""Damage is found, blamed on the right disk, and never spreads to a sound copy."""

import errno
import os
import shutil
import sqlite3
import threading
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
import time_machine

from edge.backup import mirror, verification
from edge.config import Config
from edge.errors import DamagedDatabaseError
from edge.intake.archive import Archive, ArchiveError
from edge.service import archive_check
from edge.service.chores import take_snapshot
from edge.store.database import Store
from tests.kit import Edge, contents, copy, make_card, wait_for


def spoil(path):
    """Returns the sound content. The size stays the same."""
    whole = path.read_bytes()
    path.write_bytes(whole[:-1] + b"?")
    return whole


def first_file(edge):
    return edge.data / "archive" / edge.archived()[0]


def overwrite_page(database, name="photos"):
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        query = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = ?"
        page, size = connection.execute(query, [name]).fetchone()
    with database.open("r+b") as file:
        file.seek((page - 1) * size)
        # An index's page becomes an empty one, which only a comparison with its table shows.
        file.write(bytes(size) if name == "photos" else b"\x0a\0\0\0\0\x10\0".ljust(size, b"\0"))


@pytest.fixture
def stocked(edge, workspace, tmp_path):
    copy(workspace, make_card(tmp_path / "Kivi", 6))
    return edge


@pytest.mark.parametrize("page", ["photos", "files_by_content"])
def test_a_damaged_database_displaces_no_snapshot_and_no_backup(stocked, tmp_path, page):
    config, backup = Config(data=stocked.data), tmp_path / "backup"
    stocked("backup", backup)
    with Store(stocked.data) as store:
        assert take_snapshot(store, config)
    sound = contents(stocked.data / "snapshots"), (backup / "edge.db").read_bytes()
    overwrite_page(stocked.data / "edge.db", page)
    for day in (1, 2, 3):
        with (
            time_machine.travel(f"2040-01-0{day}"),
            Store(stocked.data) as store,
            pytest.raises(DamagedDatabaseError),
        ):
            take_snapshot(store, config)
    assert f"{stocked.data}/edge.db is damaged" in stocked.fails("backup", backup)
    assert (contents(stocked.data / "snapshots"), (backup / "edge.db").read_bytes()) == sound
    assert "Restore a backup" in stocked("doctor", exit_code=1).stdout


def test_a_database_that_began_anew_displaces_no_snapshot_of_the_lost_one(edge):
    for day in range(1, 6):
        with time_machine.travel(f"2040-01-0{day}T12:00"), Store(edge.data) as store:
            assert take_snapshot(store, Config(data=edge.data))
        if day == 1:
            (edge.data / "edge.db").write_bytes(b"")
    assert [path.stem[-1] for path in sorted(edge.data.glob("snapshots/*"))] == [*"1345"]


@pytest.mark.parametrize("command", ["watch", "serve"])
def test_the_service_tells_of_a_damaged_database(survey, tmp_path, command):
    survey.configure(rescan_seconds=0.2)
    with survey.serving(command, *[tmp_path / "inbox"] * (command == "watch")) as service:
        assert "seal_edge_database_damaged 0.0" in service.fetch("/metrics")[1]
        overwrite_page(survey.data / "edge.db")
        wait_for(lambda: service.fetch("/healthz")[0] == 503)
        for path in ("/healthz", "/", "/photos"):
            assert "edge.db is damaged" in service.fetch(path)[1]
        status, metrics = service.fetch("/metrics")
        assert (status, "seal_edge_database_damaged 1.0" in metrics) == (200, True)


def test_the_idle_service_finds_a_damaged_photo(edge, tmp_path):
    edge("run", make_card(tmp_path / "Kivi", 2))
    spoil(first_file(edge))
    with edge.serving("watch", tmp_path / "inbox") as service:
        wait_for(lambda: "verified_timestamp_seconds 0.0" not in service.fetch("/metrics")[1])
        assert "seal_edge_archive_damaged_files 1.0" in service.fetch("/metrics")[1]
        assert "The archive has 1 damaged or missing file" in service.fetch("/")[1]
    assert not edge.cards()[0]["safe_to_wipe"]
    assert "1 damaged or missing file" in edge("doctor", exit_code=1).stdout


def test_the_idle_check_gives_way_rests_and_resumes(stocked, workspace, monkeypatch):
    read, rests, stop = [], [], threading.Event()

    def slow_check(_, original):
        read.append(original.sha256)
        time.sleep(0.01)

    monkeypatch.setattr(archive_check, "check_original", slow_check)
    monkeypatch.setattr(stop, "wait", rests.append)
    archive_check.continue_round(workspace, stop, lambda: len(read) < 2)
    assert (len(read), workspace.store.meta(archive_check.VERIFIED_AT)) == (2, None)
    archive_check.continue_round(workspace, stop, lambda: True)
    assert read == stocked.column("SELECT sha256 FROM originals ORDER BY 1")
    assert min(rests) >= 19 * 0.01
    assert workspace.store.meta(archive_check.VERIFIED_AT)


def test_a_check_reads_the_disk_and_not_the_page_cache(stocked, workspace):
    def bytes_from_disk():
        return int(Path("/proc/thread-self/io").read_text().split("read_bytes:")[1].split()[0])

    if os.major(stocked.data.stat().st_dev) == 0:
        pytest.skip("the temporary folder is on no disk")
    size = sum(len(content) for content, _ in contents(stocked.data / "archive/Kivi").values())
    before = bytes_from_disk()
    assert {outcome.state for outcome in verification.verify(workspace, None)} == {"sound"}
    assert bytes_from_disk() - before >= size


@pytest.mark.parametrize("change", [("assign", 1, "Luoto"), ("shift-clock", 1, "+30h")])
@pytest.mark.parametrize("step", ["between batches", "inside a batch"])
def test_files_that_move_during_a_backup_all_reach_it(
    stocked, workspace, tmp_path, monkeypatch, change, step
):
    monkeypatch.setattr(mirror, "_BATCH", 2)
    outcomes = mirror.back_up(workspace, tmp_path / "backup")
    states = [next(outcomes).state]
    if step == "between batches":
        stocked(*change)
    else:
        stage, calls = Archive.stage, count()

        def move_first(*arguments):
            if next(calls) == 0:
                stocked(*change)
            stage(*arguments)

        monkeypatch.setattr(Archive, "stage", move_first)
    assert [*states, *(outcome.state for outcome in outcomes)] == ["copied"] * 6
    assert "6 copied" in Edge(tmp_path / "restored")("restore", tmp_path / "backup").stdout
    assert stocked.count("originals WHERE damaged") == 0
    assert "6 there already" in stocked("backup", tmp_path / "backup").stdout
    assert Edge(tmp_path / "backup").archived() == stocked.archived()


def test_a_merge_that_moves_files_during_a_backup_spoils_nothing(
    stocked, workspace, tmp_path, monkeypatch
):
    (field := Edge(tmp_path / "field"))("merge", stocked.data)
    field("assign", 1, "Luoto")
    monkeypatch.setattr(mirror, "_BATCH", 2)
    outcomes = mirror.back_up(workspace, tmp_path / "backup")
    next(outcomes)
    stocked("merge", field.data)
    assert stocked.archived() == field.archived()
    assert [outcome.state for outcome in outcomes] == ["copied"] * 5
    assert "6 sound" in Edge(tmp_path / "backup")("verify").stdout


def test_a_backup_whose_database_is_empty_is_not_restored(stocked, tmp_path):
    stocked("backup", backup := tmp_path / "backup")
    (backup / "edge.db").write_bytes(b"")
    assert f"{backup}/edge.db is damaged" in Edge(tmp_path / "restored").fails("restore", backup)
    assert "Move it away" in stocked.fails("backup", backup)


def test_a_file_that_moves_while_it_is_verified_is_sound(stocked, workspace, monkeypatch):
    checksum, calls = verification.checksum, count()

    def move_first(path):
        if next(calls) == 0:
            stocked("assign", 1, "Luoto")
        return checksum(path)

    monkeypatch.setattr(verification, "checksum", move_first)
    assert [outcome.state for outcome in verification.verify(workspace, None)] == ["sound"] * 6


def test_a_file_that_is_completed_during_a_backup_reaches_it_whole(
    edge, workspace, tmp_path, monkeypatch
):
    photo = sorted(make_card(tmp_path / "Kivi").rglob("*.JPG"))[-1]
    whole = photo.read_bytes()
    photo.write_bytes(whole[:2000])
    copy(workspace, tmp_path / "Kivi")
    monkeypatch.setattr(mirror, "_BATCH", 1)
    outcomes = mirror.back_up(workspace, tmp_path / "backup")
    next(outcomes)
    photo.write_bytes(whole)
    copy(workspace, tmp_path / "Kivi")
    assert [outcome.state for outcome in outcomes] == ["copied"] * 2
    assert "3 files, 3 sound" in Edge(tmp_path / "backup")("verify").stdout
    assert Edge(tmp_path / "backup").archived() == edge.archived()


@pytest.mark.parametrize("harm", [spoil, os.unlink])
def test_damage_that_a_backup_finds_is_recorded_and_the_card_mends_it(stocked, tmp_path, harm):
    harm(victim := first_file(stocked))
    assert "import the card again" in stocked("backup", tmp_path / "backup", exit_code=3).stderr
    assert (stocked.cards()[0]["safe_to_wipe"], stocked.cards()[0]["copies"] < 2) == (False, True)
    stocked("run", tmp_path / "Kivi")
    assert victim.read_bytes() == (tmp_path / "Kivi/DCIM/100MEDIA/IMG_0001.JPG").read_bytes()
    assert "1 copied" in stocked("backup", tmp_path / "backup").stdout
    assert (stocked.cards()[0]["safe_to_wipe"], stocked.cards()[0]["copies"]) == (True, 2)


@pytest.mark.parametrize("harm", [spoil, os.unlink])
def test_a_sound_copy_in_the_backup_is_kept_and_offered(stocked, tmp_path, harm):
    stocked("backup", backup := tmp_path / "backup")
    harm(first_file(stocked))
    if harm is spoil:
        stocked("verify", exit_code=3)
    said = stocked("backup", backup, exit_code=3).stderr
    assert f"edge verify --repair-from {backup}" in said
    assert (
        stocked.count("originals WHERE damaged"),
        Edge(backup).count("originals WHERE damaged"),
    ) == (1, 0)
    assert "6 sound" in Edge(backup)("verify").stdout
    assert "1 repaired" in stocked("verify", "--repair-from", backup).stdout
    assert stocked.cards()[0]["safe_to_wipe"]


def test_damage_that_a_restore_finds_is_recorded_on_both_sides(stocked, tmp_path):
    stocked("backup", backup := tmp_path / "backup")
    spoil(first_file(Edge(backup)))
    (restored := Edge(tmp_path / "restored"))("restore", backup, exit_code=3)
    assert not restored.cards()[0]["safe_to_wipe"]
    restored("run", tmp_path / "Kivi")
    assert "1 copied" in restored("backup", backup).stdout
    assert "6 sound" in Edge(backup)("verify").stdout


def test_a_failing_backup_disk_is_not_taken_for_damage_in_the_archive(
    stocked, tmp_path, monkeypatch
):
    stage = Archive.stage

    def garble(archive, source, sha256):
        stage(archive, source, sha256)
        spoil(archive.root / ".incoming" / sha256)

    monkeypatch.setattr(Archive, "stage", garble)
    said = stocked.fails("backup", tmp_path / "backup")
    assert f"the disk that holds {tmp_path}/backup/archive is failing" in said
    assert stocked.cards()[0]["safe_to_wipe"]


@pytest.mark.parametrize(("code", "damaged"), [(errno.EIO, 6), (errno.EACCES, 0)])
def test_a_read_error_is_damage_but_a_lack_of_permission_is_not(
    stocked, monkeypatch, code, damaged
):
    def refuse(path):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(verification, "checksum", refuse)
    stocked("verify", exit_code=3)
    assert stocked.count("originals WHERE damaged") == damaged
    monkeypatch.undo()
    assert "6 sound" in stocked("verify").stdout
    assert stocked.cards()[0]["safe_to_wipe"]


def test_an_archive_disk_that_drops_out_leaves_no_photo_marked(stocked, workspace, tmp_path):
    outcomes = verification.verify(workspace, None)
    next(outcomes)
    shutil.move(stocked.data / "archive", tmp_path / "unplugged")
    with pytest.raises(ArchiveError, match="Mount its disk"):
        next(outcomes)
    assert stocked.count("originals WHERE damaged") == 0
