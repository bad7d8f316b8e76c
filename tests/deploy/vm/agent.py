"""Runs in the virtual machine, and does what the tests ask through a serial port.

Python starts slowly under emulation, so this imports seal-edge once and forks for each request.
Every request thus begins as a new process would, with no memory of any card.
"""

import json
import os
import pwd
import subprocess
import sys
import tempfile
import traceback

import edge.cli.status  # noqa: F401
from edge.cli.main import edge as command


def shell(script):
    sys.exit(subprocess.run(["sh", "-ec", script]).returncode)


def seal_edge(*arguments):
    command(arguments)


def python(code):
    exec(code, {})


def answer(job, arguments, user):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        if not (child := os.fork()):
            os.dup2(output.fileno(), 1)
            os.dup2(errors.fileno(), 2)
            os._exit(
                run_as(user, {"shell": shell, "edge": seal_edge, "python": python}[job], arguments)
            )
        failed = os.waitpid(child, 0)[1] != 0
        output.seek(0)
        errors.seek(0)
        return {"failed": failed, "output": output.read(), "errors": errors.read()}


def run_as(user, job, arguments):
    try:
        account = pwd.getpwnam(user)
        os.initgroups(user, account.pw_gid)
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
        os.environ["HOME"] = account.pw_dir
        job(*arguments)
    except SystemExit as ending:
        return ending.code or 0
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


port = os.open("/dev/virtio-ports/tests", os.O_RDWR)
with os.fdopen(port) as requests, os.fdopen(port, "w", buffering=1) as answers:
    print("ready", file=answers)
    for request in requests:
        print(json.dumps(answer(**json.loads(request))), file=answers)
