"""The simulation can fail: each of these defects, put into a copy of the code, is caught."""

import subprocess

import pytest

from support.building import build, copy_of_the_checkout

# The file, the sound text, the defect, and what the simulation must say.
DEFECTS = {
    "a request cancelled while it waits gets no ending": (
        "messages/channel.cpp",
        "if (listener) listener->on_signal(*this, Signal::end);",
        "if (listener && (!ending_.cancelled || pushed_ > 0))"
        " listener->on_signal(*this, Signal::end);",
        "a request never ends",
    ),
    "a run that returns without finishing gets no ending": (
        "actors/runs.cpp",
        "error ? task->fail(*error) : task->finish({});",
        "if (error) task->fail(*error);",
        "a request never ends|has data out of order",
    ),
    "a late failure replaces an ending": (
        "messages/channel.cpp",
        "if (is_ending_) return;\n  ending_ = std::move(ending);",
        "if (closed_) return;\n  ending_ = std::move(ending);",
        "was finished, and then got another ending",
    ),
    "a request counts against its own admission": (
        "actors/policy/admission.cpp",
        '"active_requests", cpu_preparing,',
        '"active_requests", validated,',
        "ends with no cause: the request made no progress",
    ),
    "a failed exit from a stage is not counted": (
        "actors/stage.cpp",
        "totals_.completed += std::ssize(report.left);",
        "for (auto& left : report.left) totals_.completed += !left.progress.error;",
        "the runtime is not drained",
    ),
    "a segment that runs again repeats what has been joined": (
        "actors/request.cpp",
        ".to_skip = segment.joined",
        ".to_skip = 0",
        "has data out of order",
    ),
    "a run that left a lost node repeats its data": (
        "actors/supervisor/failover.cpp",
        "submission.channel->rewind();",
        "",
        "has data out of order",
    ),
    "a run that has started moves off a lost device": (
        "actors/supervisor/failover.cpp",
        " || submission.has_started()",
        "",
        "ran on two devices",
    ),
    "waiting earns no priority": (
        "actors/policy/order.cpp",
        " + waited / config.priority_ageing",
        "",
        "ends with no cause: the request made no progress|a request never ends",
    ),
}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return copy_of_the_checkout(tmp_path_factory.mktemp("defects") / "troupe")


@pytest.mark.parametrize("name", DEFECTS)
def test_the_seeds_catch(copy, name):
    file, sound, defect, complaints = DEFECTS[name]
    text = (copy / file).read_text()
    assert text.count(sound) == 1
    (copy / file).write_text(text.replace(sound, defect))
    try:
        options = ["-DCMAKE_BUILD_TYPE=Release", "-DTROUPE_SPEECH=OFF", "-DTROUPE_WERROR=ON"]
        program = (
            build(copy, *options, target="simulation_test") / "tests/simulation/simulation_test"
        )
    finally:
        (copy / file).write_text(text)

    command = [program, "--run_test=every_seed_keeps_every_promise"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as seeds:
        caught = any(words in line for line in seeds.stdout for words in complaints.split("|"))
        seeds.kill()
    assert caught
