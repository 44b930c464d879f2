"""A stand-in builder, reached through a real sshd."""

import getpass
import os
import socket
import subprocess
import time

import pytest

from harness import report, trtmend
from stand_ins import chain, failing_on


@pytest.fixture
def ssh(tmp_path):
    """What --ssh needs to reach an sshd of this test's own, on loopback."""
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)  # A root sshd insists on it.
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = [
        f"ListenAddress=127.0.0.1:{port}",
        f"HostKey={tmp_path}/host",
        f"AuthorizedKeysFile={tmp_path}/user.pub",
    ]
    settings += ["StrictModes=no", "PidFile=none", "PasswordAuthentication=no", "UsePAM=no"]
    log = tmp_path / "sshd.log"
    with subprocess.Popen(
        ["/usr/sbin/sshd", "-D", "-f", "/dev/null", "-E", log, *(f"-o{each}" for each in settings)]
    ) as sshd:
        while not log.exists() or "listening" not in log.read_text():
            assert sshd.poll() is None, log.read_text()
            time.sleep(0.01)
        (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
        yield f"-F /dev/null -oUserKnownHostsFile={tmp_path}/known -oKexAlgorithms=curve25519-sha256 -i {tmp_path}/user -p {port} {getpass.getuser()}@127.0.0.1"
        sshd.terminate()


def test_over_ssh(tmp_path, ssh):
    model = chain(tmp_path / "m.onnx", {1: "Softsign"}, length=2)
    remote = failing_on("Softsign", otherwise='[ -z "$SSH_CONNECTION" ] || exit 1')
    result = report("build", model, f"--ssh={ssh}", "--jobs", 2, "--engine", tmp_path / "the engine", *remote)
    assert result["built"] and result["attempts"][-1]["taken"] and (tmp_path / "the engine").exists()

    refused = trtmend("reduce", model, "--ssh=" + ssh.replace("/user ", "/host "), *remote)
    assert refused.returncode == 2 and "cannot reach" in refused.stderr
