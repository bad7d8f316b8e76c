"""What goes wrong with the machine in a season, each time under the running service."""

import os
import resource
import shutil
import signal
import socket
import struct
import sys
import time

import pytest
import time_machine
from PIL import Image

from edge.config import Config
from edge.inference.model import default_folder
from edge.review import photos, sightings
from edge.service.chores import take_snapshot
from edge.web.ask import MOST_UPLOAD_BYTES
from tests.kit import is_root, make_card, program, wait_for
from tests.media.test_pixels import PIXELS, write_video
from tests.review.helpers import individual, reviewing, seen

COUNT = "SELECT seal_count FROM photos WHERE id = 1"


@pytest.fixture(autouse=True)
def _short_wait_for_watched_folders(edge):
    edge.configure(quiet_seconds=1)


def is_safe(edge, count):
    return edge.count("photos WHERE status = 'done'") == count and all(
        one["safe_to_wipe"] for one in edge.cards()
    )


@pytest.mark.parametrize("room", [1000, 300_000])  # the database fails first, or the archive
def test_a_disk_that_fills_up_loses_nothing_and_is_used_again(edge, tmp_path, room):
    card = make_card(tmp_path / "card")
    (card / "notes.bin").write_bytes(bytes(10**6))
    (inbox := tmp_path / "inbox").mkdir()
    edge.configure(rescan_seconds=1)
    with edge.serving("watch", inbox) as service:
        unlimited = resource.RLIM_INFINITY
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (room, unlimited))
        card.rename(inbox / "Kivi")
        wait_for(lambda: service.fetch("/healthz")[0] == 503)
        assert not any(one["safe_to_wipe"] for one in edge.cards())
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        wait_for(lambda: is_safe(edge, 3) and service.fetch("/healthz")[0] == 200)
    assert (len(edge.archived()), edge.column("PRAGMA integrity_check")) == (4, ["ok"])
    edge("verify")


def test_a_folder_without_permission_is_named_and_taken_once_it_has_it(edge, tmp_path):
    card = make_card(tmp_path / "inbox/Kivi", 2)
    closed = make_card(card / "more", 1, seed=1)
    closed.chmod(0)
    edge.configure(rescan_seconds=1)
    unprivileged = [program("setpriv"), "--bounding-set=-all"] if is_root() else []
    with edge.serving("watch", card.parent, under=unprivileged) as service:
        wait_for(lambda: edge.count("photos WHERE status = 'done'") == 2)
        assert "more: Permission denied" in service.fetch("/")[1]
        assert not edge.cards()[0]["safe_to_wipe"]
        closed.chmod(0o755)
        wait_for(lambda: is_safe(edge, 3))


def test_a_watched_folder_may_hold_the_data_folder_and_a_link_loop(edge, tmp_path):
    card = make_card(tmp_path / "Kivi", 2)
    (card / "DCIM/loop").symlink_to(card)
    edge.configure(rescan_seconds=0.5)
    with edge.serving("watch", tmp_path):
        wait_for(lambda: edge.count("photos WHERE status = 'done'") == 2)
        time.sleep(2)  # several rescans, now that the archive has photos
    assert edge.column("SELECT count(*) FROM files WHERE kind = 'photo'") == [2]
    assert [one["safe_to_wipe"] for one in edge.cards() if one["station"] == "Kivi"] == [True]


JUMPING = """
import signal, sys, time, time_machine
from edge.cli.main import edge
clock = time_machine.travel(time.time()).start()
signal.signal(signal.SIGUSR1, lambda *_: clock.shift(20 * 365 * 86400))
signal.signal(signal.SIGUSR2, lambda *_: clock.shift(-40 * 365 * 86400))
edge(sys.argv[4:])
"""


def test_a_jump_of_the_system_clock_changes_no_result(edge, demo, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    edge("enroll", demo / "known-seals")
    with edge.serving("watch", inbox, under=[sys.executable, "-c", JUMPING]) as service:
        service.process.send_signal(signal.SIGUSR1)
        make_card(inbox / "Kivi")
        wait_for(lambda: is_safe(edge, 3))
        service.process.send_signal(signal.SIGUSR2)
        shutil.copytree(demo / "Demo-bay", inbox / "Demo-bay")
        wait_for(lambda: is_safe(edge, 19) and edge.count("seals WHERE verdict IS NOT NULL") == 12)
        assert service.fetch("/healthz") == (200, "ok\n")
    assert "later than the system clock" in edge("status").stdout
    with reviewing(edge) as reviewer:
        sightings.confirm(reviewer, seen(reviewer, 6), individual(reviewer, "Lumi"))
    edge("report", "--format", "capture-history", "--output", tmp_path / "captures")
    assert "Lumi" in (tmp_path / "captures/history.inp").read_text()


def test_a_clock_that_was_ahead_leaves_no_mark_on_later_snapshots_and_decisions(survey):
    config = Config(data=survey.data)
    with reviewing(survey) as reviewer:
        for day in ("2047-01-01", "2047-01-02", "2027-01-01", "2027-01-02", "2027-01-03"):
            with time_machine.travel(f"{day}T12:00"):
                assert take_snapshot(reviewer.store, config)
                assert not take_snapshot(reviewer.store, config)
                photos.correct_count(reviewer, 1, int(day[-1]), seen=survey.column(COUNT)[0])
    kept = sorted(survey.data.glob("snapshots/*"))
    assert [one.stem[-10:] for one in kept] == ["2027-01-01", "2027-01-02", "2027-01-03"]
    assert survey.column(COUNT) == [3]
    assert survey.column("SELECT made_at FROM decisions ORDER BY id")[-1].startswith("2027-01-03")


def test_a_new_model_leaves_the_services_other_settings(edge, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    with edge.serving("watch", inbox, "--threshold", 0.5):
        make_card(inbox / "Kivi", 1)
        wait_for(lambda: is_safe(edge, 1))
        edge("use", default_folder("hardnet"))
        make_card(inbox / "Luoto", 1, seed=1)
        wait_for(lambda: is_safe(edge, 2))
    assert edge.column(
        "SELECT json_extract(settings, '$.threshold') FROM methods WHERE stage = 'segment'"
    ) == [0.5]


def test_what_is_over_a_limit_is_refused_in_little_time_and_memory(edge, tmp_path):
    (card := tmp_path / "card").mkdir()
    Image.new("1", (12_000, 12_000)).save(card / "wide.png")
    (card / "heavy.jpg").touch()
    os.truncate(card / "heavy.jpg", 10**10)
    video = bytearray(write_video(card / "long.avi", [PIXELS] * 2).read_bytes())
    struct.pack_into("<I", video, video.index(b"strh") + 40, 10**7)  # its length in frames
    (card / "long.avi").write_bytes(video)
    capped = [program("prlimit"), "--cpu=10", f"--data={400 << 20}"]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory
    said = edge.start("detect", card, under=capped, env=one_thread, stderr=-1, text=True)
    said = said.communicate()[1]
    for name, limit in (("wide.png", "120 megapixels"), ("heavy.jpg", "500 MB")):
        assert f"{name}: the photo is over the limit of {limit}" in said
    assert "long.avi: the video is over the limit of 250,000 frames" in said


def test_too_large_an_upload_is_refused_before_it_is_sent(edge):
    with edge.serving("serve") as service:
        host, port = service.address.removeprefix("http://").split(":")
        with socket.create_connection((host, int(port)), 10) as connection:
            length = MOST_UPLOAD_BYTES + 1
            head = f"POST /api/ask HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}\r\n\r\n"
            connection.sendall(head.encode())
            assert b" 413 " in connection.recv(99)
