"""The simulation can fail: each of these defects, put into a copy of the code, is caught.

The copy is built once with all of them, and a variable in the environment switches one on.
"""

import os
import subprocess

import pytest

from support.building import build, copy_of_the_checkout

# The file, the sound text, the text that is faulty if PLANTED, and what the simulation must say.
DEFECTS = {
    "a request cancelled while it waits gets no ending": (
        "messages/channel.cpp",
        "if (listener) listener->on_signal(*this, Signal::end);",
        "if (listener && (!PLANTED || !ending_.cancelled || pushed_ > 0))"
        " listener->on_signal(*this, Signal::end);",
        "a request never ends",
    ),
    "a run that returns without finishing gets no ending": (
        "actors/runs.cpp",
        "error ? task->fail(*error) : task->finish({});",
        "if (error) task->fail(*error); else if (!PLANTED) task->finish({});",
        "a request never ends|has data out of order",
    ),
    "a late failure replaces an ending": (
        "messages/channel.cpp",
        "if (is_ending_) return;\n  ending_ = std::move(ending);",
        "if (PLANTED ? bool(closed_) : bool(is_ending_)) return;\n  ending_ = std::move(ending);",
        "was finished, and then got another ending",
    ),
    "a request counts against its own admission": (
        "actors/policy/admission.cpp",
        '"active_requests", cpu_preparing,',
        '"active_requests", PLANTED ? validated : cpu_preparing,',
        "ends with no cause: the request made no progress",
    ),
    "a failed exit from a stage is not counted": (
        "actors/stage.cpp",
        "totals_.completed += std::ssize(report.left);",
        "for (auto& left : report.left) totals_.completed += !PLANTED || !left.progress.error;",
        "the runtime is not drained",
    ),
    "a segment that runs again repeats what has been joined": (
        "actors/request.cpp",
        ".to_skip = segment.joined",
        ".to_skip = PLANTED ? 0 : segment.joined",
        "has data out of order",
    ),
    "a run that left a lost node repeats its data": (
        "actors/supervisor/failover.cpp",
        "submission.channel->rewind();",
        "{ if (!PLANTED) submission.channel->rewind(); }",
        "has data out of order",
    ),
    "a run that has started moves off a lost device": (
        "actors/supervisor/failover.cpp",
        " || submission.has_started()",
        " || (!PLANTED && submission.has_started())",
        "ran on two devices",
    ),
    "children wait at the gate that their parent keeps shut": (
        "actors/supervisor/supervisor.cpp",
        "if (is_child || (gate_.empty()",
        "if ((is_child && !PLANTED) || (gate_.empty()",
        "ends with no cause: the request made no progress|a request never ends",
    ),
    "children go on when their parent has ended": (
        "actors/workflow.cpp",
        "child.channel->cancel();",
        "if (!PLANTED) child.channel->cancel();",
        "a child outlives its parent",
    ),
    "waiting earns no priority": (
        "actors/policy/order.cpp",
        " + waited / config.priority_ageing",
        " + (PLANTED ? 0 : waited / config.priority_ageing)",
        "ends with no cause: the request made no progress|a request never ends",
    ),
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    copy = copy_of_the_checkout(tmp_path_factory.mktemp("defects") / "troupe")
    for number, (file, sound, defect, _) in enumerate(DEFECTS.values()):
        text = (copy / file).read_text()
        assert text.count(sound) == 1, sound
        switch = f'(std::getenv("DEFECT_{number}") != nullptr)'
        (copy / file).write_text(text.replace(sound, defect.replace("PLANTED", switch)))
    options = ["-DCMAKE_BUILD_TYPE=Release", "-DTROUPE_SPEECH=OFF", "-DTROUPE_WERROR=ON"]
    return build(copy, *options, target="simulation_test") / "tests/simulation/simulation_test"


@pytest.mark.parametrize("name", DEFECTS)
def test_the_seeds_catch(program, name):
    *_, complaints = DEFECTS[name]
    command = [program, "--run_test=every_seed_keeps_every_promise*"]
    switched_on = os.environ | {f"DEFECT_{list(DEFECTS).index(name)}": "1"}
    with subprocess.Popen(command, env=switched_on, stdout=subprocess.PIPE, text=True) as seeds:
        caught = any(words in line for line in seeds.stdout for words in complaints.split("|"))
        seeds.kill()
    assert caught
