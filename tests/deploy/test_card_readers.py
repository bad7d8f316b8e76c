"""Cards on a real kernel, with udev, systemd and the service as `edge deploy` leaves them.

Each test runs on four USB readers at once, with FAT32 and exFAT, with and without a partition
table, and most also on a built-in slot. All cards look alike (see vm/cards.py). Every look at the
machine also checks that no garbage is archived and that no uncopied card is called safe.
"""

import shutil

import pytest

from tests.deploy.vm.cards import LAYOUTS, LONG, Layout
from tests.deploy.vm.machine import SLOT, USB_READERS, Machine
from tests.deploy.vm.station import AT_REST, BIOLOGIST, CARDS, Station

USB = dict(zip(USB_READERS, LAYOUTS, strict=True))
ALL = USB | {SLOT: LAYOUTS[0]}
DISKS = {reader: f"/dev/disk/by-id/usb-QEMU_QEMU_HARDDISK_{reader}-0:0" for reader in USB}
MOUNTER = "/usr/local/lib/seal-edge/card"
UNIT_CHANGES = "/run/systemd/system/seal-edge-card@.service.d"


def rotated(layouts, steps):
    """Each reader gets another layout."""
    return {
        reader: LAYOUTS[(LAYOUTS.index(layout) + steps) % len(LAYOUTS)]
        for reader, layout in layouts.items()
    }


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("vm"))
    try:
        station = Station(machine)
        machine.power_on()
        station.deploy()
        yield station
    finally:
        machine.cut_power()
        shutil.rmtree(machine.folder)


@pytest.fixture
def station(deployed):
    first_card = len(deployed.cards)
    yield deployed
    deployed.machine.plug_in_readers()
    deployed.pull(*deployed.inserted)
    deployed.wait_until(lambda sight: not sight.mounts)
    assert all(card.is_unchanged() for card in deployed.cards[first_card:])


@pytest.fixture
def stop_mounting(station):
    """Gives a switch after which nothing is mounted or unmounted for us."""
    yield lambda: station.machine.shell(f"""
        mkdir {UNIT_CHANGES}
        printf '[Service]\\nExecStart=\\nExecStart=/bin/true' >{UNIT_CHANGES}/off.conf
        systemctl daemon-reload
    """)
    station.machine.shell(f"""
        rm -rf {UNIT_CHANGES}
        systemctl daemon-reload
        umount --all --lazy --types vfat,exfat
    """)


def test_a_card_is_swapped_within_the_kernels_two_second_poll(station):
    station.insert(station.new_cards(ALL))
    station.wait_until_all_safe()
    # First for a card that is laid out alike, then for another kind of card.
    for layouts, shifted in ((ALL, True), (rotated(ALL, 1), False)):
        station.insert(station.new_cards(layouts, shifted=shifted))
        sight = station.wait_until_all_safe()
        # The mounting alone is enough: with no help from intake, each folder shows its own card.
        for reader, card in station.inserted.items():
            listed = station.machine.shell(f"sha256sum {sight.mount_of(reader)}/DCIM/*/*")
            assert set(listed.split()[::2]) == card.checksums


def test_cards_of_one_label_are_inserted_pulled_and_followed_by_others(station):
    for layouts in (rotated(ALL, 2), rotated(ALL, 3)):
        station.insert(station.new_cards(layouts))
        sight = station.wait_until_all_safe()
        found = [
            entry["files"]["found"] for entry in sight.imports if entry["source"] in sight.mounts
        ]
        assert found == [3] * len(ALL)
        station.pull(*ALL)
        station.wait_in_guest(f'[ -z "$(ls {CARDS})" ]')


def test_a_card_is_pulled_in_mid_copy_and_returns_to_another_reader(station):
    cards, before = station.new_cards(USB, LONG), station.look()
    for reader in station.each_in_mid_copy(cards):
        station.pull(reader)
    station.wait_in_guest(f'[ -z "$(ls {CARDS})" ]')
    sight, earlier = station.look(), {entry["import"] for entry in before.imports}
    assert not any(card.checksums <= sight.archived for card in cards.values())
    states = [entry["state"] for entry in sight.imports if entry["import"] not in earlier]
    assert states == ["pulled_early"] * len(cards), station.journal()
    assert sight.safe_folders() <= before.safe_folders()
    station.insert(dict(zip(reversed(cards), cards.values(), strict=True)))
    station.wait_until_all_safe()


def test_readers_are_unplugged_in_mid_copy_and_the_card_beside_them_is_undisturbed(station):
    station.insert(station.new_cards({SLOT: LAYOUTS[3]}))
    before = station.wait_until_all_safe()
    cards = station.new_cards(USB, LONG)
    for reader in station.each_in_mid_copy(cards):
        station.unplug(reader)
    assert station.wait_until_all_safe().safe_folders() <= before.safe_folders()
    station.machine.plug_in_readers()
    station.insert(cards)
    assert before.mounts.items() <= station.wait_until_all_safe().mounts.items()


def test_the_next_card_is_read_while_a_program_still_sits_in_the_old_one(station):
    station.insert(station.new_cards(ALL))
    for place in station.wait_until_all_safe().mounts:
        station.machine.shell(f"cd {place}/DCIM; sleep 1h >/dev/null 2>&1 & echo $! >>/run/sitters")
    station.insert(station.new_cards(ALL, shifted=True))
    station.wait_until_all_safe()
    station.machine.shell("kill $(cat /run/sitters)")


def test_one_unreadable_photo_is_not_taken_for_a_swapped_card(station):
    (card,) = station.new_cards({"usb0": LAYOUTS[0]}).values()
    station.cards[-1] = card = card.with_first_photo_unreadable()
    station.insert({"usb0": card})
    sight = station.wait_until(lambda sight: len(card.checksums & sight.archived) == 2)
    assert not sight.safe_readers()


def test_any_label_is_mounted_read_only_and_disks_that_are_no_cards_are_left_alone(station):
    layouts = {
        "usb0": Layout("exfat", True, label="../$(x)/ä *"),
        "usb1": Layout("vfat", True, partition_type="ef"),  # EFI
        "usb2": Layout("exfat", False),
        "usb3": Layout("ext4", True),
        SLOT: Layout("vfat", False, label=""),
    }
    station.machine.shell(f"echo {DISKS['usb2']} /mnt/backup exfat noauto >>/etc/fstab")
    try:
        station.insert(station.new_cards(layouts))
        wait_for_udev(station)
        station.wait_in_guest(AT_REST)
        sight = station.wait_until(lambda sight: sight.safe_readers() >= {"usb0", SLOT})
    finally:
        station.machine.shell("sed -i /noauto/d /etc/fstab")
    assert {reader: place.partition("@")[0] for place, reader in sight.mounts.items()} == {
        "usb0": f"{CARDS}/$(x)ä *",
        SLOT: f"{CARDS}/NO NAME",
    }
    assert (
        station.machine.shell(f"grep -c '{CARDS}.* ro,nosuid,nodev,noexec' /proc/mounts") == "2\n"
    )


def wait_for_udev(station):
    """Until udev and systemd know of the card that is now in each USB reader."""
    station.wait_in_guest(f"""(
        for disk in {" ".join(DISKS.values())}; do
            blockdev --getsize64 $disk >/dev/null || exit
            diskseq=$(cat /sys/block/$(basename $(readlink $disk))/diskseq)
            systemctl --quiet is-active /dev/disk/by-diskseq/$diskseq || exit
        done
    )""")


def let_the_service_scan(station):
    """It scans every card when the mounts change, and then finds this new folder too."""
    card = next(iter(station.new_cards({"folder": LAYOUTS[1]}).values()))
    place = f"/srv/seal-edge/inbox/{card.image.stem}"
    station.machine.shell(f"mount -m -o ro,loop /mnt/host/{card.image.name} {place}")
    station.wait_until(lambda sight: card.checksums <= sight.archived)


def test_intake_alone_refuses_a_stale_mount(station, stop_mounting):
    station.insert(station.new_cards(USB))
    stale = station.wait_until_all_safe().mounts
    stop_mounting()
    station.insert(station.new_cards(USB, shifted=True))
    assert not station.look().safe_readers()  # the kernel has not even noticed yet
    for change in ("true", "echo 1 >/proc/sys/vm/drop_caches; systemctl restart seal-edge"):
        station.machine.shell(change)
        let_the_service_scan(station)
        sight = station.look()
        assert (sight.mounts, sight.safe_readers()) == (stale, set())


def test_intake_alone_archives_no_garbage_when_a_card_is_swapped_in_mid_copy(
    station, stop_mounting
):
    cards, next_cards = station.new_cards(USB, LONG), station.new_cards(USB, LONG, shifted=True)
    for number, reader in enumerate(station.each_in_mid_copy(cards)):
        if not number:
            stop_mounting()
        station.insert({reader: next_cards[reader]})
    let_the_service_scan(station)
    sight = station.look()
    assert (len(sight.mounts), sight.safe_readers()) == (len(USB), set())


def test_a_card_mounted_by_hand_is_refused_once_it_is_swapped_or_pulled(station, stop_mounting):
    def insertions():
        """By a new process, which has never seen these cards, and has no right to the devices."""
        return station.machine.python(
            "from pathlib import Path\n"
            "from edge.intake.medium import StaleMountError, insertion_of\n"
            "for place in sorted(Path('/srv/seal-edge/inbox').glob('usb*')):\n"
            "    try: print(insertion_of(place))\n"
            "    except StaleMountError: print('stale')",
            user=BIOLOGIST,
        ).split()

    def mount_by_hand():
        wait_for_udev(station)
        for reader, disk in DISKS.items():
            device = disk + "-part1" * USB[reader].partitioned
            station.machine.shell(
                f"udevadm wait {device}; mount -m -o ro {device} /srv/seal-edge/inbox/{reader}"
            )

    stop_mounting()
    station.insert(station.new_cards(USB))
    mount_by_hand()
    station.wait_until_all_safe()
    station.machine.shell("systemctl daemon-reload; udevadm trigger --settle -s block")
    station.machine.shell(f"{MOUNTER} $(basename $(readlink {DISKS['usb0']}))")
    assert len(station.look().mounts) == len(USB)  # it leaves alone what someone else has mounted
    first = insertions()
    assert len(set(first) - {"stale"}) == len(USB)

    station.insert(station.new_cards(USB, shifted=True))
    assert insertions() == ["stale"] * len(USB)
    wait_for_udev(station)
    station.machine.shell("udevadm settle; sync; echo 1 >/proc/sys/vm/drop_caches")
    let_the_service_scan(station)
    assert (insertions(), station.look().safe_readers()) == (["stale"] * len(USB), set())

    station.machine.shell("umount /srv/seal-edge/inbox/usb*")
    mount_by_hand()
    station.wait_until_all_safe()
    assert len(set(insertions()) - {"stale", *first}) == len(USB)
    station.pull(*USB)
    assert insertions() == ["stale"] * len(USB)


def test_the_power_is_cut_during_a_copy_and_the_cards_are_in_at_boot(station):
    station.insert(station.new_cards({SLOT: LAYOUTS[2]}))
    called_safe = station.wait_until_all_safe().archived
    cards, next_card = station.new_cards(USB, LONG), station.new_cards({SLOT: LAYOUTS[1]})
    next(station.each_in_mid_copy(cards))
    station.machine.cut_power()
    # A card that was called safe has been wiped, so its photos must have reached the disk.
    station.inserted |= next_card
    station.machine.power_on({reader: card.image for reader, card in station.inserted.items()})
    sight = station.wait_until_all_safe()
    assert called_safe <= sight.archived
    assert len(station.machine.shell(f"ls {CARDS}").split()) == len(ALL)
