import errno
import os
import shutil
import signal
import socket
import sqlite3
import time

import pytest

from edge.inference.model import default_folder
from edge.intake.cards import Card
from edge.render.card import save_photo
from edge.service.scanner import Scanner
from edge.web.health import Health
from tests.kit import START, Edge, children_of, copy, ground, make_card, wait_for

CARD = "Demo-bay/DCIM/100MEDIA"


@pytest.fixture
def inbox(edge, tmp_path):
    edge.configure(quiet_seconds=1)
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def done(edge, count):
    wait_for(lambda: edge.count("photos WHERE status = 'done'") == count)


def test_cards_are_taken_at_start_on_arrival_and_from_a_late_folder(edge, inbox, tmp_path):
    make_card(inbox / "Kivi")
    with edge.serving("watch", inbox, tmp_path / "late") as service:
        done(edge, 3)
        save_photo(inbox / "Kivi/new.jpg", ground(5), START)
        dropped = time.monotonic()
        wait_for(lambda: edge.count("photos") == 4)
        assert time.monotonic() - dropped < 1 + 2  # to settle, and then to be on record
        make_card(tmp_path / "late/Luoto", 2, seed=1)
        done(edge, 6)
        shutil.rmtree(tmp_path / "late")
        make_card(tmp_path / "late/Luoto", 2, seed=2)
        done(edge, 8)
        wait_for(lambda: [one["safe_to_wipe"] for one in edge.cards()] == [True, False, True])
        assert service.fetch("/healthz") == (200, "ok\n")
        assert (
            "already running" in edge.start("watch", inbox, stderr=-1, text=True).communicate()[1]
        )


def test_a_change_without_an_event_is_found_by_the_timed_rescan(edge, inbox, tmp_path):
    make_card(tmp_path / "share", 1)
    (inbox / "Kivi").mkdir()
    (inbox / "Kivi/share").symlink_to(tmp_path / "share")  # no event comes from behind a link
    edge.configure(rescan_seconds=0.5)
    with edge.serving("watch", inbox):
        done(edge, 1)
        save_photo(tmp_path / "share/new.jpg", ground(5), START)
        done(edge, 2)


def test_a_slow_copy_is_taken_whole_and_a_late_marker_names_its_station(edge, inbox, tmp_path):
    content = (make_card(tmp_path / "card", 1) / "DCIM/100MEDIA/IMG_0001.JPG").read_bytes()
    (inbox / "NO NAME").mkdir()
    with edge.serving("watch", inbox), (inbox / "NO NAME/a.jpg").open("wb", buffering=0) as file:
        for start in range(0, len(content), len(content) // 8):
            file.write(content[start : start + len(content) // 8])
            time.sleep(0.25)
        done(edge, 1)
        (inbox / "NO NAME/station.txt").write_text("Kivi")
        wait_for(lambda: edge.cards()[0]["station"] == "Kivi" and edge.cards()[0]["safe_to_wipe"])
    assert edge.sql("SELECT station, status FROM photos") == [("Kivi", "done")]


def test_commands_work_meanwhile_and_a_new_seal_is_used_at_once(edge, inbox, demo, tmp_path):
    with edge.serving("watch", inbox):
        shutil.copy(demo / CARD / "IMG_0002.JPG", inbox)
        done(edge, 1)
        edge("enroll", demo / "known-seals")
        shutil.copy(demo / CARD / "IMG_0006.JPG", inbox)
        wait_for(
            lambda: (
                edge.column("SELECT best_candidate FROM seals ORDER BY taken_at")
                == ["Kaisla", "Lumi"]
            )
        )
        assert edge.json("run", make_card(tmp_path / "Kivi"))[0]["photos"]["waiting"] == 0
        assert "the service is running" in edge("doctor").stdout
        edge("backup", tmp_path / "backup")
    assert Edge(tmp_path / "backup").results() == edge.results()


def test_it_stops_in_time_and_resumes_after_a_kill_with_nothing_lost(edge, inbox):
    make_card(inbox / "Kivi", 150, start=START.replace(year=2025), minutes=190)
    for number, reached in (
        (signal.SIGKILL, "photos"),
        (signal.SIGTERM, "photos WHERE status = 'done'"),
    ):
        with edge.serving("watch", inbox) as service:
            wait_for(lambda: edge.count(reached))
            workers = children_of(service.process)
            service.process.send_signal(number)
            assert service.process.wait(10) == (0 if number == signal.SIGTERM else -number)
        wait_for(lambda: not any(map(is_alive, workers)), 10)
    with edge.serving("watch", inbox):
        done(edge, 150)
    (card,) = edge.cards()
    assert (card["files"]["stored"], card["safe_to_wipe"], len(edge.archived())) == (150, True, 150)


def is_alive(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:  # noqa: PTH123
            return file.read().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_a_file_that_hangs_its_worker_is_set_aside(edge, workspace, tmp_path):
    copy(workspace, make_card(tmp_path / "card"))
    stuck = edge.data / "archive" / edge.archived()[1]
    stuck.unlink()
    os.mkfifo(stuck)  # reading it never returns
    edge.configure(photo_seconds=2)
    edge("reanalyse", exit_code=3)
    assert edge.sql("SELECT status, reason FROM photos ORDER BY id") == [
        ("done", None),
        ("failed", "set aside after 2 s without a result"),
        ("done", None),
    ]


def test_a_worker_that_dies_costs_no_photo(edge, inbox):
    make_card(inbox / "Kivi", 60, minutes=190)
    with edge.serving("watch", inbox) as service:
        wait_for(lambda: edge.count("photos WHERE status = 'done'"))
        os.kill(children_of(service.process)[0], signal.SIGSEGV)
        done(edge, 60)


def test_a_broken_model_shows_everywhere_while_copying_goes_on(edge, inbox, tmp_path):
    shutil.copytree(default_folder("hardnet"), tmp_path / "hardnet")
    (tmp_path / "hardnet/model.onnx").write_bytes(b"damaged")
    edge.configure(hardnet=tmp_path / "hardnet")
    make_card(inbox / "Kivi")
    with edge.serving("watch", inbox) as service:
        wait_for(lambda: edge.count("photos") == 3 and edge.cards()[0]["safe_to_wipe"])
        status, text = service.fetch("/healthz")
        assert (status, "model.onnx is missing or damaged" in text) == (503, True)
        assert "model.onnx is missing or damaged" in service.fetch("/review")[1]
        assert "seal_edge_healthy 0.0" in service.fetch("/metrics")[1]
        assert "FAIL  Models" in edge("doctor", exit_code=1).stdout
        edge("use", "--default", "hardnet")
        done(edge, 3)
        wait_for(lambda: service.fetch("/healthz")[0] == 200)


def test_a_stalled_queue_fails_the_health_check(edge, workspace, inbox, tmp_path):
    copy(workspace, make_card(tmp_path / "card", 1))
    stuck = edge.data / "archive" / edge.archived()[0]
    stuck.unlink()
    os.mkfifo(stuck)
    edge.configure(stall_seconds=1)
    with edge.serving("watch", inbox) as service:
        wait_for(lambda: service.fetch("/healthz") == (503, "Analysis has stalled\n"))


def test_it_tells_systemd_and_keeps_a_snapshot_and_a_summary(survey, inbox, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{os.getpid()}-notify")
        systemd.settimeout(30)
        with survey.serving(
            "watch", inbox, env=os.environ | {"NOTIFY_SOCKET": f"@{os.getpid()}-notify"}
        ) as service:
            assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
            (snapshot,) = wait_for(lambda: list(survey.data.glob("snapshots/edge-*.db")))
            metrics = service.fetch("/metrics")[1]
    assert 'seal_edge_seals{station="Demo-bay"} 12.0' in metrics  # though this process counted none
    assert sqlite3.connect(snapshot).execute("SELECT count(*) FROM photos").fetchone() == (16,)
    assert sqlite3.connect(survey.data / "summary.db").execute(
        "PRAGMA journal_mode"
    ).fetchone() == ("delete",)


def test_a_card_that_arrives_during_a_scan_is_not_taken_for_the_inbox(
    edge, workspace, inbox, tmp_path, monkeypatch
):
    card, listed = make_card(tmp_path / "Kivi"), Card.take_inventory

    def arriving(self):
        if card.exists():
            card.rename(inbox / "Kivi")
        return listed(self)

    monkeypatch.setattr(Card, "take_inventory", arriving)
    workspace.config = workspace.config.model_copy(update={"settle_seconds": 0})
    scanner = Scanner(workspace, [inbox], False, Health(300))
    wait_for(lambda: not scanner.step() and edge.count("photos") == 3)
    scanner.changes.close()
    assert edge.column("SELECT station FROM imports") == ["Kivi"]


@pytest.mark.parametrize("listed_first", ["Kivi", "inbox"])
def test_a_card_that_goes_during_a_scan_leaves_no_failed_import(
    edge, workspace, inbox, tmp_path, monkeypatch, listed_first
):
    card, listed = make_card(inbox / "Kivi"), Card.take_inventory
    workspace.config = workspace.config.model_copy(
        update={"settle_seconds": 0, "rescan_seconds": 0}
    )
    scanner = Scanner(workspace, [inbox], False, Health(300))
    wait_for(lambda: not scanner.step() and edge.count("photos") == 3)
    stat, gone = os.stat, []

    def of_dead_mount(path, **options):
        if os.fspath(path) == str(card):
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return stat(path, **options)

    def going(self):
        if self.root.name == listed_first and not gone:
            gone.append(card)
            if self.root == card:
                card.rename(tmp_path / "Kivi")
            else:
                monkeypatch.setattr(os, "stat", of_dead_mount)
        return listed(self)

    monkeypatch.setattr(Card, "take_inventory", going)
    wait_for(lambda: not scanner.step() and gone)
    monkeypatch.setattr(os, "stat", stat)
    scanner.changes.close()
    assert edge.sql("SELECT station, problem FROM imports") == [("Kivi", None)]
