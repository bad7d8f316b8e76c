"""Which account is at the other end of a connection, and whether that account may read a file."""

import errno
import ipaddress
import os
import pwd
import socket
import struct
from contextlib import suppress
from pathlib import Path

_ESTABLISHED = "01"  # a closed socket lingers in the table under root's name
_UNLISTED = -2  # stands for the accounts of a network, which often cannot be listed
_READ, _SEARCH = 4, 1
_USER, _OWNING_GROUP, _GROUP = 2, 4, 8  # tags of ACL entries


def owner_of_peer(connection: socket.socket) -> int | None:
    """The uid that opened this connection, if it comes from this machine."""
    with suppress(OSError):
        ends = connection.getpeername(), connection.getsockname()
        # The table is read in pieces, and can skip a row when sockets come and go meanwhile.
        for table in ("tcp", "tcp6") * 3:
            wanted = [*(_as_listed(host, port, table) for host, port, *_ in ends), _ESTABLISHED]
            if (uid := _listed_owner(table, wanted)) is not None:
                connection.getpeername()  # raises if the peer has left its port to someone else
                return uid
    return None


def _as_listed(host: str, port: int, table: str) -> str:
    mapped = f"::ffff:{host}" if table == "tcp6" and ":" not in host else host
    words = struct.iter_unpack("=I", ipaddress.ip_address(mapped).packed)
    return "".join(f"{word:08X}" for (word,) in words) + f":{port:04X}"


def _listed_owner(table: str, wanted: list[str]) -> int | None:
    with suppress(FileNotFoundError), Path("/proc/self/net", table).open() as lines:
        return next((int(row[7]) for row in map(str.split, lines) if row[1:4] == wanted), None)
    return None


def may_read(uid: int, path: Path) -> bool:
    """By the kernel's rules, with the groups that the account has at this moment."""
    if uid in (0, os.geteuid()):
        return True
    groups = []
    with suppress(KeyError):
        account = pwd.getpwuid(uid)
        groups = os.getgrouplist(account.pw_name, account.pw_gid)
    path = path.resolve()
    steps = [(path, _READ), *((folder, _SEARCH) for folder in path.parents)]
    return all(_rights(uid, groups, step) & right for step, right in steps)


def is_as_private(path: Path, secret: Path) -> bool:
    """Whether every account that may read `path` may also read `secret`."""
    uids = {account.pw_uid for account in pwd.getpwall()} | {_UNLISTED}
    return all(may_read(uid, secret) for uid in uids if may_read(uid, path))


def _rights(uid: int, groups: list[int], path: Path) -> int:
    status = path.stat()
    if uid == status.st_uid:
        return status.st_mode >> 6
    mask = status.st_mode >> 3 & 7  # the group's rights, or with an ACL the most that it grants
    of_groups = []
    for tag, rights, named in (mask and _acl(path)) or [(_OWNING_GROUP, mask, 0)]:
        if (tag, named) == (_USER, uid):
            return rights & mask
        if {_OWNING_GROUP: status.st_gid, _GROUP: named}.get(tag) in groups:
            of_groups.append(rights & mask)
    if not of_groups:
        return status.st_mode
    return sum(right for right in (_READ, _SEARCH) if any(given & right for given in of_groups))


def _acl(path: Path) -> list[tuple[int, int, int]]:
    if not hasattr(os, "getxattr"):  # only Linux has it
        return []
    try:
        return list(struct.iter_unpack("<HHI", os.getxattr(path, "system.posix_acl_access")[4:]))
    except OSError as error:
        if error.errno in (errno.ENODATA, errno.ENOTSUP):
            return []
        raise
