"""A Debian under QEMU, with card readers, that runs this checkout's seal-edge."""

import compileall
import ctypes
import json
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.kit import ROOT, program

IMAGE = ROOT / ".venv-vm"
USB_READERS = ("usb0", "usb1", "usb2", "usb3")
SLOT = "slot"
PATIENCE = 300  # seconds; emulation on a busy computer is slow

_START = """
while read -r tag place; do
    mkdir -p "$place"
    mount -t 9p -o trans=virtio,msize=512000,cache=loose,ro "$tag" "$place"
done </mnt/host/shares
chmod 755 /root
[ -e /opt/seal-edge ] || {
    python3 -m venv --without-pip /opt/seal-edge
    cp /mnt/host/shared.pth /opt/seal-edge/lib/python3*/site-packages
}
udevadm wait /dev/virtio-ports/tests
exec /opt/seal-edge/bin/python -I /mnt/host/agent.py
"""


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self._qemu = program("qemu-system-x86_64")
        if not (IMAGE / "root.img").exists():
            pytest.skip("the virtual machine is not built. Run `sudo make vm`")
        if (IMAGE / "python").read_text().strip() != f"python3.{sys.version_info.minor}":
            pytest.skip("the virtual machine cannot use the packages of this version of Python")
        subprocess.run(["cp", "--sparse=always", IMAGE / "root.img", folder], check=True)
        sites = [one for one in map(Path, sys.path) if one.name == "site-packages"]
        self._shares = [ROOT, *(site for site in sites if not site.is_relative_to(ROOT))]
        (folder / "start").write_text(_START)
        (folder / "agent.py").write_text(Path(__file__).with_name("agent.py").read_text())
        (folder / "shares").write_text(
            "".join(f"share{index} {path}\n" for index, path in enumerate(self._shares))
        )
        (folder / "shared.pth").write_text(
            "".join(f"import site; site.addsitedir({str(site)!r})\n" for site in sites)
        )
        compileall.compile_dir(ROOT / "edge", quiet=1)
        self._process = None

    def power_on(self, cards=None):
        """`cards` are in their readers from the start."""
        monitor, their_monitor = socket.socketpair()
        agent, their_agent = socket.socketpair()
        # With norandmaps QEMU translates a program once, and not at each start.
        options = f"""
            -accel tcg -cpu Nehalem -m 2G -nodefaults -display none -S
            -kernel "{IMAGE}/kernel" -initrd "{IMAGE}/initrd"
            -append "root=/dev/vda rw console=ttyS0 quiet mitigations=off norandmaps no_timer_check
                systemd.default_timeout_start_sec={PATIENCE}"
            -drive if=virtio,format=raw,cache=unsafe,file=root.img -serial file:console.log
            -chardev socket,id=monitor,fd={their_monitor.fileno()} -mon monitor,mode=control
            -chardev socket,id=agent,fd={their_agent.fileno()}
            -device virtio-serial -device virtserialport,chardev=agent,name=tests
            -virtfs local,path=.,mount_tag=host,security_model=none
            -device qemu-xhci,p2=8,p3=8
            -device sdhci-pci -drive if=none,id={SLOT} -device sd-card,drive={SLOT},id={SLOT}
        """
        for index, path in enumerate(self._shares):
            options += f' -virtfs "local,path={path},mount_tag=share{index},security_model=none'
            options += ',readonly=on,multidevs=remap"'
        with their_monitor, their_agent:
            self._process = subprocess.Popen(
                [self._qemu, *(" ".join(option.split()) for option in shlex.split(options))],
                cwd=self.folder,
                pass_fds=(their_monitor.fileno(), their_agent.fileno()),
                preexec_fn=_die_with_parent,
            )
        self._monitor, self._agent = _lines(monitor), _lines(agent)
        self._monitor.readline()
        self._qmp("qmp_capabilities")
        self.plug_in_readers()
        for reader, image in (cards or {}).items():
            self.insert(reader, image)
        self._qmp("cont")
        assert self._agent.readline() == "ready\n", (self.folder / "console.log").read_text()

    def cut_power(self):
        """What the guest has not yet written to its disk is lost."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._monitor.close()
            self._agent.close()

    def plug_in_readers(self):
        """Those that are not plugged in already."""
        for reader in sorted(set(USB_READERS) - self.bytes_read().keys()):
            self._qmp(
                "human-monitor-command", **{"command-line": f"drive_add 0 if=none,id={reader}"}
            )
            names = dict.fromkeys(("drive", "id", "serial"), reader)
            self._qmp("device_add", driver="usb-storage", removable=True, **names)

    def unplug(self, reader):
        self._qmp("device_del", id=reader)

    def insert(self, reader, image):
        """In place of any card that is in, and writable as real cards are."""
        medium = {"filename": str(image), "format": "raw", "read-only-mode": "read-write"}
        self._qmp("blockdev-change-medium", device=reader, force=True, **medium)
        self._throttle(reader)

    def stall(self, reader, after_bytes):
        """Reading all but stops after so many bytes, until the next card is inserted."""
        self._throttle(reader, bps=20_000, bps_max=after_bytes)

    def _throttle(self, reader, **limits):
        none = dict.fromkeys(("bps", "bps_rd", "bps_wr", "iops", "iops_rd", "iops_wr"), 0)
        self._qmp("block_set_io_throttle", device=reader, **none | limits)

    def pull(self, reader):
        self._qmp("eject", device=reader, force=True)

    def bytes_read(self):
        return {row["device"]: row["stats"]["rd_bytes"] for row in self._qmp("query-blockstats")}

    def shell(self, script, user="root"):
        return self._ask("shell", [script], user)

    def edge(self, *arguments, user="root"):
        return self._ask("edge", arguments, user)

    def python(self, code, user="root"):
        return self._ask("python", [code], user)

    def _ask(self, job, arguments, user):
        request = {"job": job, "arguments": arguments, "user": user}
        print(json.dumps(request), file=self._agent, flush=True)
        answer = json.loads(self._agent.readline())
        if answer["failed"]:
            raise GuestError(f"{arguments}: {answer['output']}{answer['errors']}")
        return answer["output"]

    def _qmp(self, command, **arguments):
        print(
            json.dumps({"execute": command, "arguments": arguments}), file=self._monitor, flush=True
        )
        while "event" in (answer := json.loads(self._monitor.readline())):
            pass
        assert "return" in answer, (command, answer)
        return answer["return"]


class GuestError(Exception):
    pass


def _lines(channel):
    with channel:  # the file keeps the connection open
        channel.settimeout(PATIENCE)
        return channel.makefile("rw")


def _die_with_parent():
    set_parent_death_signal = 1
    ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
