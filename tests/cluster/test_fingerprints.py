"""A node must have the same model as its server, in every file that is read."""

import json
import shutil
from pathlib import Path

import pytest

from support.edited_model import EditedModel
from support.program import VOICE
from support.server import PATIENCE_SECONDS, eventually


@pytest.fixture
def two_copies(tmp_path):
    """Makes the folder "model" for a server and for a node, and gives the node's."""

    def make(original: Path) -> EditedModel:
        EditedModel(original, tmp_path / "server/model")
        return EditedModel(original, tmp_path / "node/model")

    return make


@pytest.fixture
def is_refused_for(serve, join, tmp_path):
    def check(file: str, flags=("--model", "model"), name="model", **node_options) -> bool:
        http = serve(*flags, cwd=tmp_path / "server")
        node = join(http, cwd=tmp_path / "node", status=1, **node_options)
        words = f"under the name {name}.* they differ in"
        node.process.wait(PATIENCE_SECONDS)
        return node.logged(words).endswith(f"differ in {file}") and file in http.server.logged(
            words
        )

    return check


def test_another_tokenizer(two_copies, snapshot, is_refused_for):
    model = two_copies(snapshot)
    bpe = model.read("tokenizer.json")["model"]
    ids = bpe["vocab"]
    ids["Ġmodern"], ids["Ġancient"] = ids["Ġancient"], ids["Ġmodern"]
    model.set("tokenizer.json", model=bpe)
    assert is_refused_for("tokenizer.json")


def test_another_generation_config(two_copies, snapshot, is_refused_for):
    two_copies(snapshot).set("generation_config.json", language="de")
    assert is_refused_for("generation_config.json")


def test_no_generation_config(two_copies, snapshot, is_refused_for):
    (two_copies(snapshot).folder / "generation_config.json").unlink()
    assert is_refused_for("generation_config.json")


def test_another_tokenizer_of_a_lockstep_model(two_copies, lockstep_model, is_refused_for):
    [name] = {file.name for file in lockstep_model.glob("*.json")} - {"config.json"}
    file = two_copies(lockstep_model).own(name)
    file.write_text(file.read_text().replace("<pad>", "<gap>").replace('w7"', 'x7"'))
    assert is_refused_for(name)


def test_other_settings_of_a_voice(troupe, two_copies, is_refused_for):
    onnx = Path(troupe.run("pull", VOICE).stdout.strip())
    two_copies(onnx.parent).set(f"{onnx.name}.json", inference={"length_scale": 2})
    assert is_refused_for(f"{onnx.name}.json", ("--model", "none", "--voice", f"model/{onnx.name}"))


def test_another_dictionary_of_espeak(is_refused_for, tmp_path):
    installed = next(Path("/usr/lib").glob("*/espeak-ng-data"))
    own = shutil.copytree(installed, tmp_path / "espeak-ng-data")
    shutil.copy(own / "nl_dict", own / "de_dict")
    for folder in "server", "node":
        (tmp_path / folder).mkdir()
    flags = ("--model", "none", "--voice", VOICE)
    assert is_refused_for("espeak-ng-data", flags, VOICE, env={"ESPEAK_DATA_PATH": str(tmp_path)})


def test_layout_and_unread_files_do_not_count_and_the_settings_are_obeyed(
    snapshot, serve, join, prompt, tmp_path
):
    server, node = (EditedModel(snapshot, tmp_path / own / "model") for own in ("server", "node"))
    server.set("generation_config.json", language="fr")
    text = json.dumps(server.read("generation_config.json"), indent=2)
    node.own("generation_config.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    node.own("README.md").write_text("Notes")
    http = serve("--model", "model", cwd=tmp_path / "server")
    join(http, cwd=tmp_path / "node")
    eventually(lambda: http.server.health() == "ready")
    reply = http.transcribe(prompt("vm-sorry", "es").path, response_format="verbose_json")
    assert reply.json()["language"] == "french"
