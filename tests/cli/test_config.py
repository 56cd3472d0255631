"""--config and --trace."""

import json
from itertools import pairwise

from support.program import MODEL


def test_a_flag_beats_a_variable_which_beats_the_file(troupe, librivox, tmp_path):
    config = tmp_path / "a.yaml"
    config.write_text(f"max_requests: 1\nwhisper:\n  model: {MODEL}\n  device: in-the-file\n")
    paths = [clip.path for clip in librivox[:3]]

    def run(*flags, **env):
        return troupe.run("transcribe", *flags, *paths, env=env)

    assert "in-the-file" in run("--config", config).stderr
    assert "in-the-file" in run(TROUPE_CONFIG=str(config)).stderr
    assert "in-a-variable" in run("--config", config, TROUPE_DEVICE="in-a-variable").stderr
    done = run("--config", config, "--device", "cpu", TROUPE_DEVICE="in-a-variable")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 3)


def test_a_wrong_file_is_wrong_usage(troupe, librivox, tmp_path):
    config = tmp_path / "a.yaml"
    config.write_text("# Limits\nmax_batch: lots\n")
    done = troupe.run("transcribe", "--config", config, librivox[0].path)
    assert done.returncode == 2
    assert f'{config}:2: max_batch is "lots", but must be a whole number' in done.stderr


def test_a_model_beyond_the_memory_budget_is_refused(troupe, librivox, tmp_path):
    config = tmp_path / "a.yaml"
    config.write_text("models:\n  memory_budget: 20MiB\n")
    done = troupe.run("transcribe", "--config", config, "--model", MODEL, librivox[0].path)
    assert done.returncode == 1
    assert "memory_budget is 20MiB" in done.stderr


def test_the_trace_has_every_stage_and_no_overlap(troupe, librivox, tmp_path):
    troupe.transcribe("--trace", "a.json", *(clip.path for clip in librivox[:2]), cwd=tmp_path)
    events = json.loads((tmp_path / "a.json").read_text())["traceEvents"]
    turns = [event for event in events if event["ph"] == "X"]
    assert {turn["name"] for turn in turns} == {"prepare", "dispatch", "decode", "finalize"}
    assert all(a["ts"] + a["dur"] <= b["ts"] + 1 for a, b in pairwise(turns))
