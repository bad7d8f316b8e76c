import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.kit import ROOT, Edge, is_root, make_card, program, wait_for

SERVICE, BIOLOGIST, GRAFANA, GROUP = 61001, 61002, 61003, 61001


@pytest.fixture
def installed(edge, tmp_path):
    edge("deploy", "--root", tmp_path / "root")
    return tmp_path / "root"


def test_systemd_accepts_the_units_and_finds_the_service_well_confined(installed, tmp_path):
    analyze, units = program("systemd-analyze"), installed / "etc/systemd/system"
    mounter = units / "seal-edge-card@.service"
    mounter.write_text(mounter.read_text().replace("/usr/local", f"{installed}/usr/local"))
    done = subprocess.run(
        [analyze, "verify", units / "seal-edge.service", units / "seal-edge-card@sdb.service"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "seal-edge" in done.stderr) == (0, False), done.stderr
    report = subprocess.run(
        [analyze, "security", "--offline=true", units / "seal-edge.service"],
        capture_output=True,
        text=True,
    ).stdout
    assert float(re.search(r"exposure level for .*: (\S+)", report)[1]) < 2.5


def test_deploying_again_keeps_the_config_and_opens_its_archive_to_the_service(edge, installed):
    config = installed / "etc/seal-edge/config.yaml"
    config.write_text(config.read_text() + "archive: /mnt/big 100%/archive\n")
    edge("deploy", "--root", installed)
    assert "archive:" in config.read_text()
    assert '"-/mnt/big 100%%"' in (installed / "etc/systemd/system/seal-edge.service").read_text()


@pytest.fixture
def as_user():
    """Starts commands as other users, in a private view of the disk where they can reach Python."""
    if not is_root():
        pytest.skip("only root can act as other users")
    program("setpriv")
    needed = {Path(one).resolve() for one in (sys.base_prefix, sys.prefix, ROOT)}
    closed = {
        parent for one in needed for parent in one.parents if not parent.stat().st_mode & 0o001
    }
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        steps = []
        for number, folder in enumerate(sorted(closed)):
            steps += [
                f"mkdir -p {name}/{number}",
                f"mount --rbind {folder} {name}/{number}",
                f"mount -t tmpfs -o mode=755 none {folder}",
            ]
            for one in (one for one in needed if one.is_relative_to(folder)):
                steps += [
                    f"mkdir -p {one}",
                    f"mount --rbind {name}/{number}/{one.relative_to(folder)} {one}",
                ]

        def command(user, *arguments, groups=f"--groups={GROUP}", umask="022"):
            script = " && ".join(
                [
                    *steps,
                    f"umask {umask}",
                    "cd /",
                    f'exec setpriv --reuid={user} --regid={user} {groups} "$@"',
                ]
            )
            return [
                *["unshare", "--mount"] * bool(steps),
                "sh",
                "-c",
                script,
                "-",
                sys.executable,
                *map(str, arguments),
            ]

        yield Path(name), command


def test_the_service_the_biologist_and_grafana_share_what_they_should(as_user):
    root, command = as_user
    Edge(root / "unused")("deploy", "--root", root)
    (root / "etc/passwd").write_text(f"root:x:0:0::/:\nseal-edge:x:{SERVICE}:{GROUP}::/:\n")
    (root / "etc/group").write_text(f"root:x:0:\nseal-edge:x:{GROUP}:\n")
    subprocess.run([program("systemd-tmpfiles"), "--create", f"--root={root}"], check=True)
    config = root / "etc/seal-edge/config.yaml"
    config.write_text(config.read_text().replace(" /", f" {root}/") + "quiet_seconds: 0\n")
    data, edge = Edge(root / "var/lib/seal-edge"), ("-m", "edge", "--config", config)
    environment = {"PATH": os.environ["PATH"], "HOME": "/nonexistent"}

    def run(*arguments, **options):
        return subprocess.run(
            command(*arguments, **options), capture_output=True, text=True, env=environment
        )

    first = run(BIOLOGIST, *edge, "run", make_card(root / "Kivi", 1))
    assert first.returncode == 0, first.stderr
    closed = make_card(root / "media/seal-edge/Closed", 1, seed=3) / "DCIM"
    closed.chmod(0o700)
    with subprocess.Popen(
        command(SERVICE, *edge, "watch", "--port", 0, umask="007"), env=environment
    ) as service:
        try:
            make_card(root / "srv/seal-edge/inbox/Kivi", 2, seed=1)
            wait_for(lambda: data.count("photos WHERE status = 'done'") == 3)
            moved = run(
                BIOLOGIST,
                *edge,
                "assign",
                data.column("SELECT max(import_id) FROM photos")[0],
                "Luoto",
            )
            assert moved.returncode == 0, moved.stderr
            said = run(BIOLOGIST, *edge, "status").stdout
            assert (said.count("Safe to wipe"), "DCIM: Permission denied" in said) == (2, True)
            read = (
                "import sqlite3, sys;"
                " print(*sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchone())"
            )

            def grafana(path, query):
                return run(GRAFANA, "-c", read, root / path, query, groups="--clear-groups")

            wait_for(
                lambda: (
                    grafana(
                        "var/lib/seal-edge-summary/summary.db",
                        "SELECT sum(photos) FROM hours WHERE station = 'Luoto'",
                    ).stdout
                    == "2\n"
                )
            )
            assert (
                "unable to open"
                in grafana("var/lib/seal-edge/edge.db", "SELECT 1 FROM photos").stderr
            )
        finally:
            service.terminate()
