"""Who gets into the pages, tried as real local accounts against the kernel's own answer."""

import base64
import json
import os
import pwd
import socket
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config import load_config
from edge.web.accounts import may_read, owner_of_peer
from edge.web.guard import password_leak
from tests.kit import Edge, is_root, make_card, wait_for

pytestmark = pytest.mark.skipif(not is_root(), reason="only root can act as other users")
MEMBER, STRANGER = pwd.getpwnam("daemon"), pwd.getpwnam("nobody")
ASK = 'exec 3<>/dev/tcp/127.0.0.1/$0; printf %s "$1" >&3; cat <&3'


def run_as(account, *command):
    identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    return subprocess.run(command, **identity, cwd="/", capture_output=True)


def ask_as(account, service, request):
    headers = "Host: 127.0.0.1\r\nX-Reviewer: Aino\r\nContent-Length: 2\r\n\r\n{}"
    port = service.address.rpartition(":")[2]
    answer = run_as(account, "bash", "-c", ASK, port, f"{request} HTTP/1.0\r\n{headers}").stdout
    return int(answer.split()[1]), answer.partition(b"\r\n\r\n")[2].decode(errors="replace")


@pytest.fixture(scope="module")
def open_folder():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def test_only_those_who_may_read_the_data_get_in(open_folder):
    edge = Edge(open_folder / "data")
    edge("run", make_card(open_folder / "Kivi", 1))
    os.chown(edge.data, 0, MEMBER.pw_gid)
    edge.data.chmod(0o2770)
    reads = ["GET /", "GET /api/individuals", "GET /pictures/photo/1"]
    with edge.serving("serve") as service:
        assert [ask_as(MEMBER, service, request)[0] for request in reads] == [200] * 3
        decision = service.api("/photos/1/count", {"count": 2, "seen": 0})[1]["decision"]
        undo = f"POST /api/decisions/{decision}/undo"
        for request in (*reads, undo, "POST /api/reports", "GET /nowhere"):
            status, text = ask_as(STRANGER, service, request)
            assert (status, "may not read seal-edge's data folder" in text) == (403, True)
        assert edge.column("SELECT seal_count FROM photos") == [2]
        assert ask_as(STRANGER, service, "GET /healthz") == (200, "ok\n")
        assert "seal_edge_photos" in ask_as(STRANGER, service, "GET /metrics")[1]
        assert json.loads(ask_as(MEMBER, service, undo)[1])["summary"].startswith("Undone")
        edge.data.chmod(0o700)
        assert ask_as(MEMBER, service, "GET /")[0] == 403


def test_a_password_that_strangers_can_read_closes_the_pages_alone(open_folder, monkeypatch):
    edge, shared = Edge(open_folder / "guarded"), open_folder / "config.yaml"
    edge.configure(quiet_seconds=0)
    os.chown(edge.data, 0, MEMBER.pw_gid)
    edge.data.chmod(0o2770)
    shared.write_text("password: norppa-2026")
    shared.chmod(0o644)
    password = {"Authorization": f"Basic {base64.b64encode(b'Aino:norppa-2026').decode()}"}
    make_card(open_folder / "inbox/Kivi", 1)
    with edge.serving("watch", open_folder / "inbox", "--config", shared) as service:
        status, text = service.fetch("/", **password)
        assert (status, "too many accounts can read" in text) == (403, True)
        assert service.fetch("/metrics")[0] == 200
        wait_for(lambda: edge.count("photos") == 1)

    edge.configure(password="norppa-2026")  # copied, but left in the open file too
    monkeypatch.setattr("edge.config.SYSTEM_CONFIG", shared)
    said = edge("doctor", "--port", 0, exit_code=1).stdout
    assert f"the password is in {shared}" in said
    assert f"put a new password in {edge.data / 'config.yaml'}" in said
    for group, leaks in ((STRANGER.pw_gid, True), (MEMBER.pw_gid, False)):
        os.chown(shared, 0, group)
        shared.chmod(0o640)
        assert bool(password_leak(load_config(edge.data))) == leaks
    with edge.serving("serve") as service:
        assert (service.fetch("/")[0], service.fetch("/", **password)[0]) == (401, 200)


@pytest.mark.parametrize(
    ("host", "dialled"), [("127.0.0.1",) * 2, ("::1",) * 2, ("127.0.0.1", "::ffff:127.0.0.1")]
)
def test_a_connection_is_its_makers_and_once_closed_is_not_taken_for_roots(host, dialled):
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, 0), family=family) as server:
        dial = f"exec 3<>/dev/tcp/{dialled}/{server.getsockname()[1]}; read"
        with (
            subprocess.Popen(["bash", "-c", dial], user=STRANGER.pw_uid, stdin=-1) as client,
            server.accept()[0] as connection,
        ):
            assert owner_of_peer(connection) == STRANGER.pw_uid
            client.communicate()
            wait_for(lambda: connection.recv(1) == b"")
            assert owner_of_peer(connection) is None


RIGHTS = st.sampled_from([0, 1, 4, 5])
PERMISSIONS = st.tuples(
    st.sampled_from([0, 0, MEMBER.pw_uid]),
    st.sampled_from([0, MEMBER.pw_gid]),
    st.tuples(*[RIGHTS] * 6),
    st.sampled_from([(), (2,), (8,), (2, 8)]),
)


@given(PERMISSIONS, st.booleans())
def test_the_right_to_read_is_judged_as_the_kernel_judges_it(open_folder, permissions, on_folder):
    owner, group, rights, named = permissions
    with tempfile.TemporaryDirectory(dir=open_folder) as name:
        (file := Path(name, "edge.db")).touch(0o644)
        file.parent.chmod(0o755)
        path = file.parent if on_folder else file
        os.chown(path, owner, group)
        tags = {1, 4, 32, *named, *[16] * bool(named)}  # owner, group, others, named ones, mask
        entries = [
            struct.pack("<HHI", tag, granted, MEMBER.pw_uid if tag == 2 else MEMBER.pw_gid)
            for tag, granted in zip((1, 2, 4, 8, 16, 32), rights, strict=True)
            if tag in tags
        ]
        os.setxattr(path, "system.posix_acl_access", struct.pack("<I", 2) + b"".join(entries))
        assert may_read(MEMBER.pw_uid, file) == (run_as(MEMBER, "cat", file).returncode == 0)
