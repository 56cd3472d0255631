"""The ways to use Troupe from another CMake project."""

import shutil
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fixtures.speaker_model import speaker_model
from support.building import ROOT, build, copy_of_the_checkout, run
from support.scoring import word_error_rate
from support.server import Service

SHOUTED = "FROM A FUTURE\nFROM A FUTURE\nBY BLOCKING READS\nTO A CALLBACK\n"
NO_SPEECH_DEPENDENCY = [
    f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
    for name in ("Boost", "CLI11", "CURL", "OpenSSL", "PkgConfig", "ZLIB")
]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", ROOT / "build", "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved since")


def example(name, package, folder, *options):
    source = Path(shutil.copytree(ROOT / "examples" / name, folder / name))
    return build(source, f"-DCMAKE_PREFIX_PATH={package}", *options) / name


def test_transcribe(package, librivox, dialogue, tmp_path):
    program = example("transcribe", package, tmp_path)
    output = run(program, "openai/whisper-tiny", librivox[0].path)
    assert "leisure to consider" in output
    assert output.count("\n") == 1
    assert run(package / "bin/troupe", "--version").startswith("troupe ")

    said = run(program.with_name("diarize"), "openai/whisper-tiny", dialogue.path, speaker_model())
    assert [line.partition(":")[0] for line in said.splitlines()] == ["Speaker 1", "Speaker 2"] * 2


def test_custom_adapter_needs_no_speech_dependency(package, tmp_path):
    assert run(example("custom_adapter", package, tmp_path, *NO_SPEECH_DEPENDENCY)) == SHOUTED


def test_workflow(package, tmp_path):
    spelt = run(example("workflow", package, tmp_path, *NO_SPEECH_DEPENDENCY))
    assert spelt == "three one four one five from 8 children\n"


def test_custom_adapter_runs_on_two_nodes_and_survives_a_kill(package, tmp_path):
    program = example("custom_adapter", package, tmp_path).with_name("shout_cluster")
    lines = [f"line {number} {'of some words ' * 9}\n".encode() for number in range(2000)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with ThreadPoolExecutor(1) as thread, Service([program, "serve", "0"], **pipes) as server:
        command = [program, "node", server.logged("^taking nodes").split()[-1]]
        with Service(command, status=-9) as doomed, Service(command, status=-15) as other:
            output = thread.submit(server.process.stdout.read)
            server.process.stdin.writelines(lines[:1000])
            doomed.logged("^serves shouter")
            other.logged("^serves shouter")
            # Frozen first, so that it surely holds work when it dies.
            doomed.process.send_signal(signal.SIGSTOP)
            threading.Timer(0.5, doomed.process.kill).start()
            server.process.stdin.writelines(lines[1000:])
            server.process.stdin.close()
            assert output.result() == b"".join(lines).upper()
            server.logged("is lost, with [0-9]+ segments undone")
            server.process.wait()


def test_host_actors(package, tmp_path):
    assert run(example("host_actors", package, tmp_path)) == "3\n2\n1\ndone\n"


def test_the_load_harness_needs_no_speech_model(package, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.25)
        project(host LANGUAGES CXX)
        find_package(Troupe REQUIRED COMPONENTS load)
        add_executable(host main.cpp)
        target_link_libraries(host PRIVATE Troupe::load)
    """)
    (tmp_path / "main.cpp").write_text("""#include <iostream>
        #include <troupe/load.hpp>
        int main() {
          const troupe::load::Scenario scenario{.mix = {{.clips = {{}}}}, .phases = {{.burst = 3}}};
          std::cout << run(scenario, troupe::load::scripted_target({})).total.completed;
        }
    """)
    assert run(build(tmp_path, f"-DCMAKE_PREFIX_PATH={package}") / "host") == "3"


def test_a_missing_dependency_is_named(package, tmp_path):
    with pytest.raises(AssertionError, match="Troupe::whisper needs CURL"):
        example("transcribe", package, tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_CURL=ON")


def test_fetch_content_and_add_subdirectory_with_no_speech_dependency(tmp_path):
    repository = copy_of_the_checkout(tmp_path / "repository")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "All"]):
        run(*git, *command, cwd=repository)
    host = Path(shutil.copytree(ROOT / "examples/custom_adapter", tmp_path / "host"))
    fetched = f"""include(FetchContent)
        FetchContent_Declare(Troupe GIT_REPOSITORY {repository.as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(Troupe)"""
    # The same folders, so that the second build only links.
    added = "add_subdirectory(build/_deps/troupe-src _deps/troupe-build)"
    for way in (fetched, added):
        (host / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.25)
            project(host LANGUAGES CXX)
            {way}
            add_library(plugin SHARED main.cpp)
            target_link_libraries(plugin PRIVATE Troupe::runtime)
            add_executable(host main.cpp)
            target_link_libraries(host PRIVATE Troupe::runtime)
        """)
        (host / "build/host").unlink(missing_ok=True)
        # At the optimised level this would take several times as long.
        folder = build(host, "-DCMAKE_BUILD_TYPE=None", *NO_SPEECH_DEPENDENCY)
        assert run(folder / "host") == SHOUTED


def test_phone_call(package, troupe, prompt, tmp_path):
    def converted(*options, content=None) -> bytes:
        command = ["ffmpeg", "-v", "error", *options, "-"]
        return subprocess.run(command, input=content, capture_output=True, check=True).stdout

    line = "-ar", "8000", "-f", "mulaw"
    command = [example("phone_call", package, tmp_path), "base"]
    said = prompt("conf-onlyperson")
    call = subprocess.run(command, input=converted("-i", said.path, *line), capture_output=True)
    assert b"the only person" in call.stderr
    answer = converted(*line, "-i", "-", "-f", "wav", content=call.stdout)
    heard = troupe.transcribe("-", stdin=answer, model="base")[0]["text"]
    assert word_error_rate(f"You said {said.text}", heard) < 0.2
