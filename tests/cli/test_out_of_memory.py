"""With too little address space the program says so, at whichever step it runs out."""

import pytest

from support.program import MODEL, VOICE, limited_to


@pytest.fixture(scope="module")
def least(troupe) -> int:
    """Below this, the system cannot even load the program's libraries."""
    return next(
        size
        for size in range(100, 4000, 20)
        if troupe.run("--version", preexec_fn=limited_to(size)).returncode == 0
    )


@pytest.mark.parametrize("command", ["transcribe", "speak"])
def test_each_size_gives_the_result_or_names_the_cause(troupe, librivox, tmp_path, least, command):
    speech = tmp_path / "speech.wav"
    model, arguments = {
        "transcribe": (MODEL, ["--model", MODEL, librivox[4].path]),
        "speak": (VOICE, ["Hello.", "-o", speech]),
    }[command]
    troupe.run("pull", model)

    def run(**options):
        done = troupe.run(command, "--threads", "2", *arguments, **options)
        return done, done.stdout or (speech.exists() and speech.read_bytes())

    _, expected = run()
    for size in range(least, 4000, 20):
        done, result = run(preexec_fn=limited_to(size))
        if done.returncode == 0:
            break
        assert (done.returncode, "memory" in done.stderr) == (1, True), f"{size} MB: {done.stderr}"
    assert size > least
    assert (done.returncode, result) == (0, expected)
