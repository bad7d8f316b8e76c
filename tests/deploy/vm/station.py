"""The deployed machine as a biologist uses it, with a watch kept on what must never happen."""

import json
import re
import time
from dataclasses import dataclass

from tests.deploy.vm.cards import SHORT, CardMaker
from tests.deploy.vm.machine import PATIENCE, SLOT

BIOLOGIST = "biologist"
CARDS = "/media/seal-edge"
AT_REST = 'udevadm settle && [ -z "$(systemctl list-jobs --no-legend)" ]'
_STALL_BYTES = 1_000_000  # within the large photo of a LONG card
_LOOK = """
import hashlib, json, os, pathlib
archive = pathlib.Path("/var/lib/seal-edge/archive")
links = pathlib.Path("/dev/disk/by-id").glob("usb-*-0:0")
known = pathlib.Path("/run/checksums.json")
sums = json.loads(known.read_text()) if known.exists() else {}
archived = []
for path in filter(pathlib.Path.is_file, archive.glob("[!.]*/**/*")):
    try:
        key = f"{path} {path.stat().st_ctime_ns}"
        sums[key] = sums.get(key) or hashlib.sha256(path.read_bytes()).hexdigest()
        archived.append(sums[key])
    except FileNotFoundError:
        pass
known.write_text(json.dumps(sums))
disks = {os.path.realpath(link): link.name[:-4].rpartition("_")[2] for link in links}
print(json.dumps([archived, disks, open("/proc/mounts").read()]))
"""


@dataclass
class Sight:
    archived: set[str]  # checksums
    mounts: dict[str, str | None]  # each mounted card's folder, and its reader if that is there
    imports: list[dict]

    def safe_folders(self):
        return {entry["source"] for entry in self.imports if entry["safe_to_wipe"]}

    def safe_readers(self):
        return {self.mounts[place] for place in self.safe_folders() & self.mounts.keys()}

    def mount_of(self, reader):
        (place,) = (place for place, its_reader in self.mounts.items() if its_reader == reader)
        return place


class Station:
    def __init__(self, machine):
        self.machine = machine
        self.cards = []  # all that were ever made
        self.inserted = {}  # by reader
        self._maker = CardMaker(machine)

    def deploy(self):
        self.machine.shell(f"useradd {BIOLOGIST}")
        self.machine.edge("deploy", "--user", BIOLOGIST)

    def new_cards(self, layouts, sizes=SHORT, shifted=False):
        """A card for each reader in `layouts`."""
        cards = {
            reader: self._maker.make(layout, sizes, shifted) for reader, layout in layouts.items()
        }
        self.cards += cards.values()
        return cards

    def insert(self, cards):
        """Each takes the place of the card before it at once, with no empty moment between."""
        for reader, card in cards.items():
            self.machine.insert(reader, card.image)
        self.inserted |= cards

    def pull(self, *readers):
        for reader in readers:
            self.machine.pull(reader)
            del self.inserted[reader]

    def unplug(self, *readers):
        for reader in readers:
            self.machine.unplug(reader)
            del self.inserted[reader]

    def each_in_mid_copy(self, cards):
        """Inserts LONG cards, and yields each reader once it is stalled in the large photo."""
        # The service waits until the cards are mounted, so that only its own reading is counted.
        self.machine.shell("systemctl kill --signal=STOP seal-edge")
        self.insert(cards)
        self.wait_in_guest(
            f"[ $(grep -c '^/dev/sd.* {CARDS}' /proc/mounts) = {len(cards)} ] && {AT_REST}"
        )
        for reader in cards:
            self.machine.stall(reader, _STALL_BYTES)
        before = self.machine.bytes_read()
        self.machine.shell("systemctl kill --signal=CONT seal-edge")
        waiting = set(cards)

        def stalled():
            read = self.machine.bytes_read()
            return {
                reader for reader in waiting if read[reader] - before[reader] > 0.9 * _STALL_BYTES
            }

        while waiting:
            reader = min(self._wait(stalled))
            waiting.remove(reader)
            yield reader

    def look(self):
        """Fails if garbage is archived, or a card is called safe before its photos are archived."""
        status = json.loads(self.machine.edge("status", "--all", "--json", user=BIOLOGIST))
        archived, readers, mount_table = json.loads(self.machine.python(_LOOK))
        mounts = {
            place.replace(r"\040", " "): SLOT if disk.startswith("/dev/mmc") else readers.get(disk)
            for disk, place in re.findall(r"(?m)^(/dev/sd.|/dev/mmcblk\d)\S* (\S+)", mount_table)
        }
        sight = Sight(set(archived), mounts, status["imports"])
        garbage = sight.archived.difference(*(card.checksums for card in self.cards))
        assert not garbage, "the archive holds files that were on no card"
        for reader in sight.safe_readers() & self.inserted.keys():
            assert self.inserted[reader].checksums <= sight.archived, (
                f"the card in {reader} is called safe, and its photos are not archived"
            )
        return sight

    def wait_until(self, condition):
        return self._wait(lambda: condition(sight := self.look()) and sight)

    def wait_until_all_safe(self):
        """And until nothing is mounted but the cards that are in, once each."""
        return self.wait_until(
            lambda sight: (
                sight.safe_readers() == self.inserted.keys()
                and len(sight.mounts) == len(self.inserted)
            )
        )

    def wait_in_guest(self, test):
        self._wait(lambda: self.machine.shell(f"if {test}; then echo yes; fi"))

    def _wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while True:
            asked = time.monotonic()
            if found := condition():
                return found
            assert time.monotonic() < deadline, (self.look().mounts, self.journal())
            # Asking takes the guest's only processor, so most of the time is left to the guest.
            time.sleep(max(0.2, 3 * (time.monotonic() - asked)))

    def journal(self):
        return self.machine.shell(
            "journalctl --lines=60 --output=short-monotonic --unit='seal-edge*'"
        )
