"""Wrong flags, scenarios and manifests are refused before anything is sent."""

import pytest

HEADER = b"file\tlanguage\ttext\n"


@pytest.fixture
def refusal(troupe, serve, clip):
    server = serve()

    def run(*arguments):
        done = troupe.run("load", "--url", server.url, *arguments, cwd=clip.parent)
        assert (done.returncode, done.stdout, server.requests) == (2, "", [])
        return done.stderr

    return run


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "name recordings"),
        ("absent.wav", "absent.wav: cannot be opened"),
        ("-", "must be a file"),
        ("/proc/version", "/proc/version: "),
        ("clip.wav --clients 0", "--clients"),
        ("clip.wav --clients 2 --rate 2", "excludes"),
        ("clip.wav --clients 2 --burst 2", "one or the other"),
        ("clip.wav --rate nan", "rate is nan"),
        ("clip.wav --duration 5days", '--duration: "5days" is not a time'),
        ("clip.wav --duration 0", "duration must be from 1 ms"),
        ("clip.wav --requests 0", "at least 1"),
        ("clip.wav --ramp-to 5 --requests 5", "needs a duration"),
        ("clip.wav --p95 500", '--p95: "500" is not a time in ms'),
        ("clip.wav --require p90=1s", "only p50, p95"),
        ("clip.wav --require errors", "MEASURE=LIMIT"),
        ("clip.wav --search", "needs an objective"),
        ("clip.wav --compare clip.wav --report x.html", "not the output of troupe load --json"),
    ],
)
def test_wrong_flags(refusal, arguments, complaint):
    assert complaint in refusal(*arguments.split())


@pytest.mark.parametrize("url", ["ftp://127.0.0.1", "http://me:secret@127.0.0.1", "http://a b"])
def test_a_wrong_url_is_not_quoted(troupe, clip, url):
    done = troupe.run("load", clip, "--url", url)
    assert done.returncode == 2
    assert "the URL" in done.stderr
    assert "secret" not in done.stderr


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# nothing", ": the scenario is empty"),
        ("seed: 1\nmix: [a\n", ":3: this is not YAML"),
        ("phases:\n\t- rate: 1", "indent with spaces"),
        ("seed: 1\nphase: []", ":2: phase: unknown key; the keys here are seed, mix, phases"),
        ("seed: 1\nseed: 2", ":2: seed: this key is given twice"),
        ("seed: 1\n---\nseed: 2", ":3: a second document"),
        ("seed: -1", ':1: seed: "-1" is not a whole number'),
        ("phases:\n  clients: 1", ":1: phases: expected a list"),
        ("phases:\n- {burst: 1}\n- clients: 2", ":3: give a duration or a number of requests"),
        ("phases:\n- rate: 1\n  duration: 5", ':3: duration: "5" is not a time'),
        ("phases:\n- rate: 1,5\n  duration: 5s", ':2: rate: "1,5" is not a number'),
        ("phases:\n- clients:\n  duration: 5s", ":2: clients: the value is missing"),
        ("mix:\n- files:\n  - clip.wav\n  - absent.wav", ':4: there is no file "absent.wav"'),
        ("mix:\n- name: a\n  cancels: 0.1", ':3: cancels: "0.1" is not a percentage'),
        ("mix:\n- priority: 101", ":2: priority is 101, but must be from -100 to 100"),
        ("mix:\n- name: a\n- name: a", ':3: an earlier entry is named "a" too'),
        ("mix:\n- name: a\n  manifest: clip.wav", ":3: manifest: clip.wav:1: not UTF-8"),
        ("objectives:\n  p95: 1s\n  speed: 1", ":3: speed: there is no objective"),
        ("script:\n  failures: 101%", ":1: script: failures, in percent, is 101"),
        ("seed: 1\ntimeout: 0", ":2: timeout: "),
    ],
)
def test_a_broken_scenario(refusal, write, text, complaint):
    write(text)
    message = refusal("--scenario", "scenario.yaml")
    assert message.startswith("troupe: scenario.yaml:")
    assert complaint in message


def test_aliases_work_unless_they_make_a_scenario_huge(load, refusal, serve, write):
    entries = "mix:\n- {name: a, files: &clips [clip.wav]}\n- {name: b, files: *clips}"
    report = load("--scenario", write(entries), "--url", serve().url, "--requests 2")
    assert [entry["name"] for entry in report["mix"]] == ["a", "b"]
    write(f"mix:\n- texts: [&long {'a' * 100_000}{', *long' * 999}]")
    assert ":2: with its aliases written out" in refusal("--scenario", "scenario.yaml")


def test_files_of_countless_small_values_are_refused(refusal, write):
    write(f'{{"format": "troupe-load-1", "mix": {[0] * 1_000_000}}}', "run.json")
    message = refusal("clip.wav", "--compare", "run.json", "--report", "x.html")
    assert "more than 1000000 keys and values" in message
    write(HEADER + b"clip.wav\ten\thello" + b"\t" * 20_000, "list.tsv")
    assert "list.tsv:2: more than 20,000 columns" in refusal("--manifest", "list.tsv")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (HEADER, ": expected a header and at least one recording"),
        (b"file,language,text\nclip.wav,en,a", ':1: the header must name the column "file"'),
        (HEADER + b"\nclip.wav\ten", ":3: 2 tab-separated fields, expected 3"),
        (HEADER + b"absent.wav\ten\ta", ':2: there is no file "absent.wav"'),
        (HEADER + b"clip.wav\tEnglish\ta", ':2: "English" is not a language code'),
        (HEADER + b"clip.wav\tfr\tcaf\xe9", ":2: not UTF-8"),
    ],
)
def test_a_broken_manifest(refusal, write, content, complaint):
    write(content, "list.tsv")
    assert f"list.tsv{complaint}" in refusal("--manifest", "list.tsv")


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_manifest_as_a_spreadsheet_saves_it(load, serve, clip, write, line_end):
    text = "\ufeffText\tnote\tFile\tLanguage\r\n"
    text += " Hello! \t\tclip.wav\tEN\t\r\n\t\t\t\r\nx\t\tno\tde\r\n"
    text = text.replace("\r\n", line_end)
    flags = "--prefix clip --requests 2"
    report = load("--manifest", write(text, "list.tsv"), "--url", serve().url, flags)
    assert (report["completed"], report["word_errors_percent"]) == (2, 0)
