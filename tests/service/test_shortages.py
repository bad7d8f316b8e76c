"""A disk that is really full, and memory that has really run out."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

from edge.analysis import jobs
from tests.kit import ROOT, Edge, copy, make_card, wait_for
from tests.media.test_pixels import write_video


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "small").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=12m", "small", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user may not mount a file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk, leaving=0):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
        while filler.write(bytes(1 << 16)):
            pass
    os.truncate(disk / "filler", (disk / "filler").stat().st_size - leaving)


def test_commands_and_the_doctor_call_a_full_disk_full(small_disk, tmp_path):
    edge = Edge(small_disk / "data")
    edge.configure(archive=tmp_path / "archive")
    edge("run", make_card(tmp_path / "Kivi", 1))
    for leaving in (0, 40_000):  # opening the database fails, or writing to it
        fill(small_disk, leaving)
        assert f"the disk that holds {edge.data} is full" in edge.fails("assign", 1, "Luoto")
        said = edge("doctor", exit_code=1).stdout
        assert (f"{edge.data} is full" in said, "backup" in said) == (True, False)
    (small_disk / "filler").unlink()
    edge("assign", 1, "Luoto")
    assert "1 sound" in edge("verify").stdout


def test_the_service_and_its_pages_call_a_full_disk_full_and_recover(small_disk, tmp_path):
    edge = Edge(small_disk / "data")
    edge.configure(archive=tmp_path / "archive", rescan_seconds=1)
    edge("run", make_card(tmp_path / "Kivi", 1))
    (inbox := tmp_path / "inbox").mkdir()
    (small_disk / "data.log").symlink_to(tmp_path / "log")
    with edge.serving("watch", inbox) as service:
        fill(small_disk)
        make_card(tmp_path / "Luoto", 1, seed=1).rename(inbox / "Luoto")
        wait_for(lambda: "Copying has stopped" in service.fetch("/healthz")[1])
        assert all("is full" in line for line in service.fetch("/healthz")[1].splitlines())
        assert "The data disk is full" in service.fetch("/")[1]
        status, answer = service.api("/photos/1/count", {"count": 2, "seen": 0})
        assert (status, "is full" in answer["error"]) == (503, True)
        assert "seal_edge_healthy 0.0" in service.fetch("/metrics")[1]
        (small_disk / "filler").unlink()
        wait_for(lambda: edge.count("photos WHERE status = 'done'") == 2)
        wait_for(lambda: service.fetch("/healthz")[0] == 200)


@pytest.mark.parametrize("room", [50_000, 6_000_000])  # for no database, or for no video
def test_a_full_backup_disk_is_not_blamed_on_the_data(edge, workspace, small_disk, tmp_path, room):
    (make_card(tmp_path / "Kivi") / "notes.bin").write_bytes(bytes(7_000_000))
    copy(workspace, tmp_path / "Kivi")
    fill(small_disk, room)
    said = edge.fails("backup", small_disk / "backup")
    assert f"{small_disk}/backup" in said
    assert "is full" in said or "not enough free space" in said
    assert (str(edge.data) in said, "damaged" in said) == (False, False)
    assert edge.cards()[0]["safe_to_wipe"]


STARVE = """
import os, resource, sys
from pathlib import Path
import cv2, numpy as np
from edge.analysis.worker import timed, use_one_thread
from edge.inference.manifest import KINDS
from edge.inference.model import Model, default_folder
from edge.media.video import read_frames

use_one_thread()
hardnet = Model(default_folder("hardnet"), KINDS["hardnet"])
patches = np.zeros((600, 1, 32, 32), np.float32)
hardnet.run(patches[:1])
jobs = {
    "onnxruntime": lambda: hardnet.run(patches),
    "opencv": lambda: cv2.resize(patches[0, 0], (4000, 4000)),
}
jobs |= {path: lambda path=path: list(read_frames(Path(path))) for path in sys.argv[1:]}
for name, job in jobs.items():
    for megabytes in (2, 8, 16, 24, 32, 48, 64, 96, 2000):
        if os.fork():  # so that no try finds memory left over from the last
            os.wait()
            continue
        status = Path("/proc/self/status").read_text()
        used = int(status.partition("VmData:")[2].split()[0]) << 10
        resource.setrlimit(resource.RLIMIT_DATA, (used + (megabytes << 20), -1))
        outcome = "done"
        try:
            timed(job)
        except Exception as error:
            outcome = type(error).__name__
            print(name, megabytes, error, file=sys.stderr)
        print(Path(name).name, outcome, flush=True)
        os._exit(0)
"""


def test_no_library_passes_a_lack_of_memory_off_as_a_damaged_picture(tmp_path):
    picture = Image.new("RGB", (3000, 2400), "grey")
    picture.save(tmp_path / "plain.jpg")
    picture.save(tmp_path / "progressive.jpg", progressive=True)
    picture.convert("CMYK").save(tmp_path / "cmyk.jpg", progressive=True)
    picture.save(tmp_path / "a.png")
    picture.save(tmp_path / "a.tif", compression="tiff_lzw")
    write_video(tmp_path / "a.avi", [np.asarray(picture)])
    files = sorted(tmp_path.glob("*.*"))
    environment = os.environ | {"MALLOC_MMAP_THRESHOLD_": "65536"}  # freed memory is given back
    done = subprocess.run(
        ["timeout", "120", sys.executable, "-c", STARVE, *files],
        capture_output=True,
        text=True,
        env=environment,
    )
    names = ["onnxruntime", "opencv", *(file.name for file in files)]
    expected = {f"{name} {outcome}" for name in names for outcome in ("OutOfMemoryError", "done")}
    assert set(done.stdout.splitlines()) == expected, done.stderr


def killed_on_the_first_photo(models, shots):
    """As the kernel ends a process that takes too much memory."""
    if "IMG_0001" in shots[0].path.name:
        os.kill(os.getpid(), signal.SIGKILL)
    return jobs.segment(models, shots)


def given_up_on_the_first_photo(models, shots):
    """As OpenBLAS ends a process in which it cannot allocate."""
    if "IMG_0001" in shots[0].path.name:
        os._exit(1)
    return jobs.segment(models, shots)


def starved_on_the_first_photo(models, shots):
    if "IMG_0001" in shots[0].path.name:
        np.ones(1 << 57, np.uint8)
    return jobs.segment(models, shots)


@pytest.mark.parametrize(
    "job", [killed_on_the_first_photo, given_up_on_the_first_photo, starved_on_the_first_photo]
)
def test_a_photo_that_memory_did_not_suffice_for_waits_and_holds_up_no_other(
    edge, tmp_path, monkeypatch, job
):
    card = make_card(tmp_path / "Kivi", start=None)  # undated, so that each is analysed alone
    with monkeypatch.context() as patch:
        patch.syspath_prepend(ROOT)
        patch.setattr(jobs, "segment", job)
        said = edge.fails("run", card, "--workers", 1)
    assert ("ran out of memory" in said, "IMG_0001" in said) == (True, True)
    assert edge.column("SELECT status FROM photos ORDER BY id") == ["waiting", "done", "done"]
    edge("run", card)
    assert edge.count("photos WHERE status = 'done'") == 3
