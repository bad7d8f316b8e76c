"""The rule, under random inserts, pulls, swaps, damage, backups, reassignments and kills.

Every card has the same names, sizes and dates, so only its content tells it from another.
"""

import os
import shutil
import signal
import sys
import tempfile
from collections import defaultdict
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from edge.config import Config
from edge.intake import importer
from edge.intake.assignment import assign_import
from edge.intake.cards import Card
from edge.review.workspace import open_workspace
from tests.kit import Edge, command, copy

CARDS = range(3)
READERS = st.sampled_from(["left", "right"])
PICK = st.integers(0, 50)
DATE_NS = 1_779_000_000 * 10**9


def files_in(folder):
    return sorted(path for path in folder.rglob("*.JPG") if ".incoming" not in path.parts)


def contents_of(folder):
    return {path.read_bytes() for path in files_in(folder)}


def pick(items, choice):
    return sorted(items)[choice % len(items)]


def killed_after(calls, job):
    """Run the job in a process that gets SIGKILL once it has made so many function calls."""
    if pid := os.fork():
        _, status = os.waitpid(pid, 0)
        assert os.waitstatus_to_exitcode(status) in (0, -signal.SIGKILL)
        return
    made = count()

    def trace(frame, *_):
        if "edge." in frame.f_globals.get("__name__", "") and next(made) == calls:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.settrace(trace)
        job()
        os._exit(0)
    finally:
        os._exit(1)


class FieldDesk(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.edge = Edge(self.folder / "data")
        self.archive = self.edge.data / "archive"
        self.config = Config(data=self.edge.data, reserve_gb=0)
        self.workspace = open_workspace(self.config)
        self.serial = count()
        self.cards = {card: self.new_photos() for card in CARDS}
        self.readers = {}  # the card in each, and where it is mounted
        self.copying = {}  # by reader. A copy goes on whatever happens to its card
        self.listed = defaultdict(set)  # what each import has seen on its card
        self.unnoticed = set()  # photos whose damage in the archive nothing has read yet

    def teardown(self):
        self.workspace.__exit__(None, None, None)
        shutil.rmtree(self.folder)

    def new_photo(self):
        return f"{next(self.serial):020}".encode()

    def new_photos(self):
        return {f"DCIM/IMG_{number}.JPG": self.new_photo() for number in range(7)}

    def write(self, path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        os.utime(path, ns=(DATE_NS, DATE_NS))

    def mounted(self, choice):
        return self.readers[pick(self.readers, choice)]

    def run(self, *arguments):
        arguments = ["--data", str(self.edge.data), *map(str, arguments)]
        return CliRunner().invoke(command, arguments, catch_exceptions=False)

    @initialize()
    def begin_with_a_copy_under_way(self):
        self.insert(0, "left", own_path=True)
        self.start_copying(0)

    @rule(choice=PICK, reader=READERS, own_path=st.booleans())
    def insert(self, choice, reader, own_path):
        """Into a full reader, this is a swap."""
        self.pull(reader)
        card = pick(set(CARDS) - {card for card, _ in self.readers.values()}, choice)
        root = self.folder / (f"{reader}@{next(self.serial)}" if own_path else reader)
        for name, content in self.cards[card].items():
            self.write(root / name, content)
        self.readers[reader] = card, root

    @rule(reader=READERS)
    def pull(self, reader):
        if reader in self.readers:
            shutil.rmtree(self.readers.pop(reader)[1])

    @rule(choice=PICK, wiped=st.booleans())
    def use_in_a_camera(self, choice, wiped):
        card = pick(set(CARDS) - {card for card, _ in self.readers.values()}, choice)
        more = {f"DCIM/IMG_{len(self.cards[card])}b.JPG": self.new_photo()}
        self.cards[card] = self.new_photos() if wiped else self.cards[card] | more

    @precondition(lambda self: self.readers)
    @rule(choice=PICK, file=PICK, deleted=st.booleans())
    def change_a_file(self, choice, file, deleted):
        card, root = self.mounted(choice)
        if len(self.cards[card]) < 3:
            return
        name = pick(self.cards[card], file)
        old = self.cards[card].pop(name)
        (root / name).unlink()
        if not deleted:  # saved over, which nothing can tell from a copy that is being completed
            for listed in self.listed.values():
                listed.discard(old)
        name = f"DCIM/NEW_{next(self.serial)}.JPG" if deleted else name
        self.cards[card][name] = self.new_photo()
        self.write(root / name, self.cards[card][name])

    @precondition(lambda self: self.readers)
    @rule(choice=PICK)
    def start_copying(self, choice):
        self.noted(choice)

    def noted(self, choice):
        reader = pick(self.readers, choice)
        card = Card(self.readers[reader][1], "Kivi")
        job = importer.CardImport(self.workspace, card)
        job.note(card.take_inventory())
        self.listed[job.import_id] |= contents_of(card.root)
        self.copying[reader] = job.copy()
        return job.import_id

    @precondition(lambda self: self.copying)
    @rule(choice=PICK, batches=st.integers(1, 5))
    def copy_some(self, choice, batches):
        for _ in range(batches):
            next(self.copying[pick(self.copying, choice)], None)

    @precondition(lambda self: self.readers)
    @rule(choice=PICK)
    def import_undisturbed(self, choice):
        """The rule must not be kept by never saying safe."""
        import_id = self.noted(choice)
        list(self.copying.pop(pick(self.readers, choice)))
        on_card = contents_of(self.mounted(choice)[1])
        assert on_card <= contents_of(self.archive) | self.unnoticed
        (summary,) = (card for card in self.edge.cards() if card["import"] == import_id)
        # It may still wait for a file that is no longer on the card, or have lost that file's copy.
        names = self.edge.column(
            "SELECT CAST(path AS TEXT) FROM files WHERE import_id = ?", import_id
        )
        if set(names) <= set(self.cards[self.mounted(choice)[0]]):
            assert summary["safe_to_wipe"], summary

    @precondition(lambda self: files_in(self.archive))
    @rule(file=PICK, how=st.sampled_from(["flipped", "cut", "deleted"]))
    def damage_the_archive(self, file, how):
        path = pick(files_in(self.archive), file)
        content = path.read_bytes()
        if how == "flipped" and content.isdigit():
            self.unnoticed.add(content)
            path.write_bytes(b"?" + content[1:])
        elif how == "cut":
            path.write_bytes(b"?")
        else:
            path.unlink()

    @rule()
    def verify(self):
        self.run("verify")
        self.unnoticed.clear()

    @rule()
    def back_up(self):
        """It reads, and so finds the damage in, whatever the backup does not hold yet."""
        held = contents_of(self.folder / "backup")
        self.run("backup", self.folder / "backup")
        self.unnoticed &= held

    @rule(choice=PICK, station=st.sampled_from(["Kivi", "Luoto"]))
    def reassign(self, choice, station):
        assign_import(self.workspace, pick(self.listed, choice), station, None)

    @rule(choice=PICK)
    def close(self, choice):
        import_id = pick(self.listed, choice)
        if self.run("close", import_id).exit_code == 0:
            self.listed[import_id].clear()

    @precondition(lambda self: self.readers)
    @rule(choice=PICK, calls=st.integers(0, 700), job=st.sampled_from(["copy", "assign", "backup"]))
    def kill(self, choice, calls, job):
        def work():
            with open_workspace(self.config) as workspace:
                if job == "copy":
                    copy(workspace, self.mounted(choice)[1])
                elif job == "assign":
                    assign_import(workspace, pick(self.listed, choice), f"Saari-{calls}", None)
                else:
                    self.run("backup", self.folder / "backup")

        self.copying.clear()
        self.workspace.__exit__(None, None, None)  # a connection must not cross a fork
        killed_after(calls, work)
        self.workspace = open_workspace(self.config)

    @invariant()
    def safe_means_that_nothing_can_be_lost(self):
        archived = contents_of(self.archive) | self.unnoticed
        for summary in self.edge.cards():
            assert summary["safe_to_wipe"] == (summary["state"] == "safe"), summary
            at_its_path = contents_of(Path(summary["source"]))
            if summary["safe_to_wipe"]:
                assert at_its_path <= archived, summary
                assert self.listed[summary["import"]] <= archived, summary


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_card_is_safe_only_if_every_file_on_it_is_in_the_archive(monkeypatch):
    monkeypatch.setattr(importer, "_BATCH_FILES", 2)
    examples = max(40, settings().max_examples // 10)
    run_state_machine_as_test(
        FieldDesk, settings=settings(max_examples=examples, stateful_step_count=30)
    )
