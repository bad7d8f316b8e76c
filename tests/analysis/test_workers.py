import multiprocessing
import os
import random
import signal
import time
from concurrent.futures import wait
from datetime import timedelta
from pathlib import Path

import pytest

from edge.analysis import jobs
from edge.analysis.worker import CrashError
from edge.analysis.workers import Workers
from edge.errors import OutOfMemoryError
from edge.render.card import save_photo
from tests.kit import ROOT, START, Edge, ground, make_card, shore_card, wait_for


def worker_of(workers):
    return workers.outcome(workers.submit(os.getpid))[0]


def is_running(pid):
    return pid in [child.pid for child in multiprocessing.active_children()]


@pytest.mark.parametrize("cause", [signal.SIGSEGV, signal.SIGKILL, signal.SIGTERM])
def test_a_worker_that_dies_while_idle_costs_no_job(cause):
    with Workers(1, 60) as workers:
        first = worker_of(workers)
        os.kill(first, cause)
        wait_for(lambda: not is_running(first))
        assert worker_of(workers) != first


def test_a_worker_that_dies_at_any_moment_costs_only_its_own_job():
    """These jobs are all sending and receiving, so that the death falls within a message."""
    moments, message = random.Random(0), b"seal" * 200_000
    with Workers(2, 60) as workers:
        for _ in range(8):
            victim = worker_of(workers)
            futures = [workers.submit(bytes, message) for _ in range(100)]
            time.sleep(moments.uniform(0, 0.02))
            os.kill(victim, signal.SIGSEGV)
            assert not wait(futures, 60).not_done
            errors = [type(future.exception()) for future in futures if future.exception()]
            assert errors in ([], [CrashError])
            assert all(future.exception() or future.result()[0] == message for future in futures)
            wait_for(lambda: not is_running(victim))


@pytest.mark.parametrize(
    ("job", "argument", "error", "words"),
    [
        (signal.raise_signal, signal.SIGSEGV, CrashError, "crashed its worker"),
        (signal.raise_signal, signal.SIGKILL, OutOfMemoryError, "ran out of memory"),
        (time.sleep, 60, CrashError, "after 1 s without a result"),
        (int, "seal", CrashError, "failed with ValueError"),
    ],
)
def test_a_failed_job_names_its_cause_and_the_next_one_runs(job, argument, error, words):
    with Workers(1, 1) as workers:
        failing, following = workers.submit(job, argument), workers.submit(int, "7")
        with pytest.raises(error, match=words):
            workers.outcome(failing)
        assert workers.outcome(following)[0] == 7


def test_closing_waits_for_no_job_and_leaves_no_process():
    before = set(multiprocessing.active_children())
    with Workers(2, 600) as workers:
        worker_of(workers)
        futures = [workers.submit(time.sleep, 600) for _ in range(5)]
    assert all(future.exception(0) for future in futures)
    assert set(multiprocessing.active_children()) <= before


def crashing_twice(models, shots):
    marks = Path(os.environ["CRASH_MARKS"])
    if len(list(marks.glob("*.crash"))) < 2:
        (marks / f"{os.getpid()}.crash").touch()
        signal.raise_signal(signal.SIGSEGV)
    return jobs.segment(models, shots)


def crashing_on_bad_photos(models, shots):
    if any("bad" in shot.path.name for shot in shots):
        signal.raise_signal(signal.SIGSEGV)
    return jobs.segment(models, shots)


@pytest.mark.parametrize(
    ("job", "bad_steps"), [(crashing_twice, []), (crashing_on_bad_photos, [2, 8])]
)
def test_a_crash_does_not_change_what_the_other_photos_count(
    edge, tmp_path, monkeypatch, job, bad_steps
):
    """This dark animal is found by following it, so it is lost in frames analysed one by one."""
    card = shore_card(tmp_path / "Shore")
    undisturbed = Edge(tmp_path / "undisturbed")
    undisturbed("run", card)
    for step in bad_steps:
        save_photo(card / f"bad{step}.jpg", ground(step), START + timedelta(minutes=7 * step + 1))
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.setenv("CRASH_MARKS", str(tmp_path))
    monkeypatch.setattr(jobs, "segment", job)
    edge("run", card, "--workers", 1, exit_code=3 if bad_steps else 0)
    counts = "SELECT sha256, seal_count FROM photos WHERE status = 'done' ORDER BY 1"
    assert edge.sql(counts) == undisturbed.sql(counts)
    assert edge.count("photos WHERE seal_count = 1") >= 50
    assert edge.count("photos WHERE reason LIKE '%crashed its worker%'") == len(bad_steps)


def crashing_on_any_run(models, shots):
    if len(shots) > 1:
        signal.raise_signal(signal.SIGSEGV)
    return jobs.segment(models, shots)


def test_photos_that_crash_only_together_are_counted_one_by_one(edge, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.setattr(jobs, "segment", crashing_on_any_run)
    edge("run", make_card(tmp_path / "Kivi"), "--workers", 1)
    assert edge.count("photos WHERE status = 'done'") == 3
