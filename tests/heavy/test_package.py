"""The Debian package, unpacked outside the checkout."""

import contextlib
import os
import pty
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from support.building import ROOT, run
from support.program import Troupe
from support.server import Server


@pytest.fixture(scope="module")
def deb() -> Path:
    return Path(subprocess.check_output([ROOT / "run", "package"], text=True).strip())


@pytest.fixture(scope="module")
def root(deb, tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("root")
    run("dpkg-deb", "--raw-extract", deb, folder)
    return folder


@pytest.fixture(scope="module")
def installed(root) -> Troupe:
    return Troupe(root / "usr/bin/troupe")


def test_it_depends_on_every_library_that_the_program_links(deb, installed):
    field = run("dpkg-deb", "--field", deb, "Depends")
    packages = [each.split()[0] for each in re.split("[,|]", field)]
    # A dependency may be a virtual package, which a real one provides.
    names = run("dpkg-query", "--show", "--showformat", "${Package} ${Provides}\n").splitlines()
    real = [line.split()[0] for line in names if set(re.split("[ ,]", line)) & set(packages)]
    provided = {Path(file).name for file in run("dpkg", "--listfiles", *real).splitlines()}
    needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", installed.binary))
    assert "libc.so.6" in needed
    assert set(needed) - provided == set()
    assert "ca-certificates" in packages
    assert [name for name in packages if name.endswith("-dev")] == []


def test_it_hears_what_it_says(installed):
    sound = installed.speak("The quick brown fox jumps over the lazy dog.")
    assert "brown fox" in installed.transcribe("-", stdin=sound, model="base")[0]["text"]


def test_it_serves_with_its_own_settings(installed, root, librivox):
    with Server(installed, "--config", root / "etc/troupe/troupe.yaml") as server:
        curl = "curl", "--silent", "--noproxy", "*"
        assert "<title>Troupe" in run(*curl, server.url)
        form = "-F", f"file=@{librivox[0].path}"
        assert "leisure" in run(*curl, *form, f"{server.url}/v1/audio/transcriptions")


@pytest.mark.parametrize("unit", ["troupe", "troupe-node"])
def test_a_unit_names_flags_and_files_that_exist(installed, root, unit):
    text = (root / f"usr/lib/systemd/system/{unit}.service").read_text()
    program, command, *arguments = shlex.split(re.search("ExecStart=(.*)", text)[1])
    flags = re.findall(r"--[a-z-]+", installed.run(command, "--help-all").stdout)
    assert set(arguments[::2]) <= set(flags)
    for file in program, arguments[1], re.search("EnvironmentFile=-(.*)", text)[1]:
        assert (root / file.removeprefix("/")).is_file()


def test_an_upgrade_keeps_the_settings_and_only_root_reads_the_secrets(root):
    settings = sorted(f"/{file.relative_to(root)}" for file in (root / "etc/troupe").iterdir())
    assert (root / "DEBIAN/conffiles").read_text().split() == settings
    assert (root / "etc/troupe/env").stat().st_mode & 0o777 == 0o600


def test_the_manual_page_has_every_command_and_flag(installed, root):
    page = run("man", "--warnings", "--local-file", root / "usr/share/man/man1/troupe.1.gz")
    assert "warning" not in page
    full_help = installed.run("--help-all").stdout
    commands = re.findall(r"^Usage: (troupe(?: [a-z-]+)+)", full_help, re.MULTILINE)
    assert {"troupe transcribe", "troupe models rm"} <= set(commands)
    for command in commands:
        assert f" {command}\n" in page
    for flag in re.findall(r"--[a-z-]+", full_help):
        assert flag in page


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        ("bash --norc", "source {}/bash-completion/completions/troupe"),
        ("zsh -f", "fpath+=({}/zsh/vendor-completions); autoload compinit; compinit -D -u"),
        ("fish --no-config", "source {}/fish/vendor_completions.d/troupe.fish"),
    ],
)
def test_a_tab_completes_commands_flags_values_and_files(root, tmp_path, shell, setup):
    (tmp_path / "my talk.mp3").touch()
    typed = "troupe transc\t--diar\t--format=sr\t-m parak\tmy\t"
    # Ctrl-A goes back to the start of the line, which is then saved and not run.
    keys = f"{setup.format(root / 'usr/share')}\n{typed}\x01printf '%s,' >line \nexit\n"
    env = {"PATH": f"{root}/usr/bin:/usr/bin:/bin", "HOME": str(tmp_path), "TERM": "xterm"}
    terminal, line = pty.openpty()
    options = dict.fromkeys(("stdin", "stdout", "stderr"), line) | {"env": env, "cwd": tmp_path}
    with subprocess.Popen(["setsid", "--ctty", "--wait", *shell.split()], **options):
        os.close(line)
        os.read(terminal, 1)  # The shell has started.
        os.write(terminal, keys.encode())
        with contextlib.suppress(OSError):  # Reading fails once it has ended.
            while os.read(terminal, 4096):
                pass
    os.close(terminal)
    expected = "troupe,transcribe,--diarize,--format=srt,-m,parakeet,my talk.mp3,"
    assert (tmp_path / "line").read_text() == expected
