"""What can be said of the Dockerfile without a Docker engine."""

import shlex

from tests.deploy.processes import ROOT, free_port, health_check


def test_the_build_is_sent_exactly_what_it_copies():
    lines = (ROOT / "Dockerfile").read_text().splitlines()
    copied = {name for line in lines if line.startswith("COPY ") for name in shlex.split(line)[1:-1]}
    sent = {line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")}
    assert copied == sent
    assert all((ROOT / name).exists() for name in copied)


def test_the_health_check_fails_without_a_server():
    check = health_check(free_port())
    assert check.returncode == 1
    assert b"does not answer" in check.stderr
