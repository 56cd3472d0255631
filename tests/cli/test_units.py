"""The systemd units' own commands, beside what the units do with each exit status."""

import shlex
import socket
from collections import defaultdict

import pytest

from support.building import ROOT


def read_unit(name: str) -> dict[str, list[str]]:
    """The words of each key, over all its lines."""
    unit = defaultdict(list)
    for line in (ROOT / f"packaging/{name}.service").read_text().splitlines():
        key, _, value = line.partition("=")
        if not key.startswith("#"):
            unit[key] += shlex.split(value)
    return unit


def run_unit(troupe, unit, folder, settings: str):
    (folder / "troupe.yaml").write_text(settings)
    command = shlex.join(unit["ExecStart"][1:]).replace("/etc/troupe", str(folder))
    command = command.replace("%d", str(folder)).replace("%H", "host")
    return troupe.run(*shlex.split(command), env={"HF_HUB_OFFLINE": "1"})


def restarts(unit, status: int) -> bool:
    return unit["Restart"] == ["always"] and str(status) not in unit["RestartPreventExitStatus"]


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("troupe", "server: {prot: 80}", "unknown key"),
        ("troupe", "server: {host: 0.0.0.0}", "--api-key"),
        ("troupe-node", "cluster: [", "not YAML"),
        ("troupe-node", "", "--join"),
        ("troupe-node", "cluster: {join: '127.0.0.1:1'}", "cluster.pem"),
    ],
)
def test_wrong_settings_stop_a_unit(troupe, tmp_path, name, settings, cause):
    unit = read_unit(name)
    done = run_unit(troupe, unit, tmp_path, settings)
    assert cause in done.stderr
    assert not restarts(unit, done.returncode)


def test_the_server_restarts_after_a_failure_that_may_pass(troupe, tmp_path):
    unit = read_unit("troupe")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = run_unit(troupe, unit, tmp_path, f"server: {{port: {taken.getsockname()[1]}}}")
    assert "in use" in busy.stderr
    assert restarts(unit, busy.returncode)
    offline = run_unit(troupe, unit, tmp_path, "{server: {port: 0}, whisper: {model: acme/absent}}")
    assert "HF_HUB_OFFLINE" in offline.stderr
    assert restarts(unit, offline.returncode)


@pytest.mark.parametrize("name", ["troupe", "troupe-node"])
def test_a_unit_restarts_after_other_failures_but_not_for_ever(name):
    unit = read_unit(name)
    assert restarts(unit, 1)
    # systemd's own limit, 5 starts in 10 s, is never reached with 2 s between them.
    assert unit["StartLimitIntervalSec"] == ["1d"]
    assert 600 <= int(*unit["StartLimitBurst"]) * int(*unit["RestartSec"]) <= 3600


def test_uploads_go_to_the_servers_cache_folder_which_is_on_disk():
    unit = read_unit("troupe")
    assert f"TMPDIR=%C/{unit['CacheDirectory'][0]}" in unit["Environment"]
