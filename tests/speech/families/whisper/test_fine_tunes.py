"""What a fine-tune's own files say is obeyed, unless the caller says otherwise."""

import json

import numpy as np
import pytest
from openai import OpenAI

from support.live import raw, realtime
from support.program import MODEL
from support.server import Server

GENERATION = "generation_config.json"
EMBEDDINGS = "model.decoder.embed_tokens.weight"
ENGLISH, FRENCH, TRANSLATE, TRANSCRIBE, NO_TIMESTAMPS = 50259, 50265, 50358, 50359, 50363
FORCED = [[1, FRENCH], [2, TRANSLATE], [3, NO_TIMESTAMPS]]


@pytest.fixture(scope="module")
def spanish(prompt):
    return prompt("vm-sorry", "es").path


@pytest.fixture(scope="module")
def hear(troupe, spanish):
    def run(model, *flags):
        [result] = troupe.transcribe("--no-guards", *flags, spanish, model=model)
        # Two languages may give the same translation, but not with the same probabilities.
        likelihoods = tuple(segment["avg_logprob"] for segment in result["segments"])
        return result["task"], result["language"], result["text"], likelihoods

    return run


@pytest.fixture(scope="module")
def stock(hear):
    """What the stock model gives with each set of flags."""
    results = {
        flags: hear(MODEL, *flags.split())
        for flags in ("", "-l fr", "--translate", "-l fr --translate")
    }
    assert len({result[2:] for result in results.values()}) == len(results)
    assert results[""][:2] == ("transcribe", "spanish")
    return results


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        ({"language": "French"}, "-l fr"),
        ({"language": "<|fr|>", "task": "translate"}, "-l fr --translate"),
        ({"task": "translate"}, "--translate"),
        ({"forced_decoder_ids": FORCED}, "-l fr --translate"),
        ({"forced_decoder_ids": [[1, None], [2, TRANSLATE]]}, "--translate"),
        ({"forced_decoder_ids": FORCED, "task": "transcribe"}, ""),
        ({"forced_decoder_ids": None}, ""),  # The English of config.json is only inherited.
    ],
)
def test_a_generation_config_is_obeyed(edited, hear, stock, settings, flags):
    assert hear(edited.set(GENERATION, **settings)) == stock[flags]


def test_config_json_counts_where_the_generation_config_is_silent(edited, hear, stock):
    edited.set("config.json", forced_decoder_ids=FORCED)
    assert hear(edited.folder) == stock[""]
    assert hear(edited.set(GENERATION, forced_decoder_ids=None)) == stock["-l fr --translate"]


def test_english_can_be_forced(edited, hear):
    edited.set(GENERATION, forced_decoder_ids=[[1, ENGLISH], [2, TRANSCRIBE]])
    assert hear(edited.folder)[1] == "english"


def test_a_language_that_a_fine_tune_added(troupe, edited, spanish, stock):
    tokens = edited.read("tokenizer.json")["added_tokens"]
    renamed = [own | {"content": "<|oil|>"} if own["id"] == FRENCH else own for own in tokens]
    edited.set("tokenizer.json", added_tokens=renamed)
    model = edited.set(GENERATION, language="<|oil|>", lang_to_id={"<|oil|>": FRENCH})
    assert troupe.transcribe("--no-guards", spanish, model=model)[0]["text"] == stock["-l fr"][2]


def test_the_caller_has_the_last_word(edited, hear, stock):
    model = edited.set(GENERATION, language="fr", task="translate")
    assert hear(model, "--no-translate") == stock["-l fr"]
    assert hear(model, "-l", "es") == stock["--translate"]
    assert hear(model, "-l", "auto", "--no-translate") == stock[""]


@pytest.mark.filterwarnings("ignore:deprecated")  # The SDK says so of translations.
def test_over_http_the_route_is_the_task(troupe, edited, spanish):
    model = edited.set(GENERATION, language="fr", task="translate")
    with (
        Server(troupe, "--model", model) as server,
        OpenAI(base_url=f"{server.url}/v1", api_key="unused") as sdk,
    ):

        def ask(route, **fields):
            fields |= {"model": "whisper-1", "response_format": "verbose_json"}
            reply = route.create(file=spanish, **fields)
            return reply.task, reply.language

        assert ask(sdk.audio.transcriptions) == ("transcribe", "french")
        assert ask(sdk.audio.transcriptions, language="auto") == ("transcribe", "spanish")
        assert ask(sdk.audio.translations) == ("translate", "english")


def test_a_live_stream_obeys_it_too(troupe, edited, spanish):
    def text(server, **transcription):
        with realtime(server, turn_detection=None, transcription=transcription) as client:
            client.say(raw(spanish))
            return client.commit()

    with Server(troupe, "--model", edited.set(GENERATION, language="fr")) as server:
        assert text(server) == text(server, language="fr") != text(server, language="auto")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"language": "klingon"}, 'language is "klingon"'),
        ({"language": "cantonese"}, 'language is "cantonese"'),
        ({"task": "summarize"}, "task must be"),
        ({"forced_decoder_ids": [[1, FRENCH], [2, 440]]}, "forced_decoder_ids has 440"),
        ({"forced_decoder_ids": [FRENCH]}, "each of forced_decoder_ids"),
    ],
)
def test_a_setting_that_cannot_be_obeyed_is_refused(troupe, edited, spanish, settings, words):
    done = troupe.run("transcribe", "--model", edited.set(GENERATION, **settings), spanish)
    assert (done.returncode, f"{GENERATION}: {words}" in done.stderr) == (1, True), done.stderr


def test_a_shortened_decoder_translates_only_if_its_settings_say_so(troupe, edited, hear, spanish):
    edited.save(
        {name: own for name, own in edited.tensors().items() if "decoder.layers.3" not in name}
    )
    model = edited.set("config.json", decoder_layers=3)
    done = troupe.run("transcribe", "--model", model, "--translate", spanish)
    assert (done.returncode, "does not translate" in done.stderr) == (1, True), done.stderr
    assert hear(model)[0] == "transcribe"
    assert hear(edited.set(GENERATION, task="translate"), "--translate")[0] == "translate"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--translate"], "does not translate"),
        (["--prompt", "Troupe"], "takes no prompt"),
        (["--prompt", "Troupe", "--live"], "takes no prompt"),
        (["--keyword", "Troupe"], "takes no prompt or keywords"),
        (["--temperature", "0.5"], "takes no temperature"),
    ],
)
def test_a_lockstep_model_refuses_what_it_cannot_do(troupe, lockstep_model, spanish, flags, words):
    done = troupe.run("transcribe", "--model", lockstep_model, *flags, spanish)
    assert (done.returncode, words in done.stderr) == (1, True), done.stderr


def test_an_added_token_is_written_unless_it_is_special(troupe, edited, librivox):
    # A new token gets the embedding of a word, which is then suppressed.
    tokenizer = edited.read("tokenizer.json")
    word = tokenizer["model"]["vocab"]["Ġmade"]
    tensors = edited.tensors()
    added = len(tensors[EMBEDDINGS])
    edited.save(tensors | {EMBEDDINGS: tensors[EMBEDDINGS][np.r_[:added, word]]})
    edited.set("config.json", vocab_size=added + 1)
    edited.set(GENERATION, suppress_tokens=[*edited.read(GENERATION)["suppress_tokens"], word])

    def text(special):
        token = {"id": added, "content": " [créé]", "special": special}
        model = edited.set("tokenizer.json", added_tokens=[*tokenizer["added_tokens"], token])
        return json.dumps(troupe.transcribe(librivox[4].path, model=model), ensure_ascii=False)

    assert "have been [créé]" in text(special=False)
    assert "créé" not in text(special=True)
