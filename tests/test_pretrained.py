"""Needs the extra `pretrained`. With MUSFEAT_TEST_HUB=1, real models are fetched from the hub."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soxr

import musfeat
from musfeat.errors import MusfeatError
from musfeat.features import hub, hub_classes
from musfeat.piece import Piece
from tests.sounds import encoded, melody, noise, recording, tone

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
from_the_hub = pytest.mark.skipif(not os.environ.get("MUSFEAT_TEST_HUB"), reason="uses the hub")

SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "water", "is", "wide"]


def saved(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """Random weights, and windows of six words."""
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(WORDS), intermediate_size=16, **SMALL)
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = transformers.BertTokenizer(vocab=vocabulary, model_max_length=8)
    return saved(tmp_path_factory.mktemp("bert"), transformers.BertModel(config), tokenizer)


def embedded(model, pieces):
    (feature,) = hub.features_for(model)
    return np.array([feature(piece) for piece in pieces])


def texts(*words):
    return [Piece(format="text", text=text) for text in words]


def test_a_text_is_the_mean_of_its_tokens_and_a_long_one_of_its_windows(bert):
    first, second = "the water is wide the water", "wide is"
    short, rest, whole = embedded(bert, texts(first, second, f"{first} {second}"))
    tokens = transformers.AutoTokenizer.from_pretrained(bert)(second, return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(bert)(**tokens).last_hidden_state
    np.testing.assert_allclose(rest, states[0].mean(0).detach(), atol=1e-5)
    np.testing.assert_allclose(whole, (8 * short + 4 * rest) / 12, atol=1e-5)


def test_a_table_has_the_embedding_and_follows_the_models_revision(bert, tmp_path):
    words = ["the water", "is wide the water is", "wide"]
    for number, text in enumerate(words):
        (tmp_path / f"{number}.txt").write_text(text)
    model = shutil.copytree(bert, tmp_path / "my.model")
    sources, output = sorted(tmp_path.glob("*.txt")), tmp_path / "f.tab"
    musfeat.extract(sources, output, features=f"hub:{model}", jobs=1)
    table = musfeat.read_table(output)
    assert "hub_my_model.15" in [column.name for column in table.columns]
    np.testing.assert_allclose(table.numbers[:, :16], embedded(bert, texts(*words)), atol=1e-5)
    (model / "sentence_bert_config.json").write_text('{"max_seq_length": 4}')
    with pytest.raises(MusfeatError, match="hub_my_model changed"):
        musfeat.extract(sources, tmp_path / "g.tab", like=output, jobs=1)


def test_a_models_own_code_is_never_run(bert, tmp_path):
    model = shutil.copytree(bert, tmp_path / "model")
    (model / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.A", "AutoModel": "own.B"}}
    (model / "config.json").write_text(json.dumps(own | SMALL))
    with pytest.raises(MusfeatError, match="code of its own"):
        hub.features_for(str(model))[0].prepare()
    assert not (tmp_path / "ran").exists()


def test_missing_weights_are_not_made_up(bert, tmp_path):
    config = shutil.copytree(bert, tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 2}))
    with pytest.raises(MusfeatError, match="no weights for"):
        hub.features_for(str(config.parent))[0].prepare()


def test_what_is_no_such_model_says_why(bert, tmp_path):
    for find, name, cause in (
        (hub.features_for, "nobody/nothing", "hf download nobody/nothing"),
        (hub.features_for, "./nowhere", "neither a folder"),
        (hub.features_for, str(tmp_path), "lacks config.json"),
        (hub_classes.features_for, bert, "not an audio classifier"),
    ):
        with pytest.raises(MusfeatError, match=cause):
            find(name)


@pytest.mark.parametrize("architecture", ["ast", "wav2vec2"])
def test_classes_are_those_of_transformers_own_pipeline(architecture, tmp_path):
    torch.manual_seed(0)
    settings = SMALL | {"id2label": dict(enumerate("abc")), "initializer_range": 0.5}
    if architecture == "ast":
        config = transformers.ASTConfig(max_length=200, intermediate_size=16, **settings)
        extractor = transformers.ASTFeatureExtractor(max_length=200)
    else:
        layers = {"conv_dim": [8, 8], "conv_stride": [20, 16], "conv_kernel": [20, 16]}
        config = transformers.Wav2Vec2Config(intermediate_size=16, **layers, **settings)
        extractor = transformers.Wav2Vec2FeatureExtractor()
    network = transformers.AutoModelForAudioClassification.from_config(config)
    model = saved(tmp_path, network, extractor)
    signal = (tone(440, 1.5) + noise(1.5) / 10).astype(np.float32)
    peer = transformers.pipeline("audio-classification", model)(soxr.resample(signal, 22050, 16000))
    expected = [each["score"] for each in sorted(peer, key=lambda each: each["label"])]
    (classes,) = hub_classes.features_for(model)
    np.testing.assert_allclose(classes(recording(signal)), expected, atol=1e-4)
    assert embedded(model, [recording(np.tile(signal, 8))]).shape == (1, 16)


@from_the_hub
def test_sentences_of_one_meaning_lie_together():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    sentences = "The child is born in Bethlehem", "A baby lies in the manger", "Ships sail the sea"
    hub.folders.fetch(name)
    similar = np.corrcoef(embedded(name, texts(*sentences)))
    assert similar[0, 1] > similar[0, 2] + 0.2


@from_the_hub
def test_predict_with_a_classifier_fitted_on_whispers_encoder(cli):
    hub.folders.fetch(name := "openai/whisper-tiny")
    source = hub.folders.find(name).path
    labels = {"id2label": {0: "noise", 1: "tune"}, "label2id": {"noise": 0, "tune": 1}}
    network = transformers.WhisperForAudioClassification.from_pretrained(source, **labels)
    extractor = transformers.AutoFeatureExtractor.from_pretrained(source)
    examples = [soxr.resample(each, 22050, 16000) for each in (noise(20), np.tile(melody(), 5))]
    with torch.no_grad():
        inputs = extractor(examples, sampling_rate=16000, return_tensors="pt")
        means = network.projector(network.encoder(**inputs).last_hidden_state).mean(1)
        # The nearest of two means, as a linear layer.
        scale = 10 / (means[0] - means[1]).square().sum()
        network.classifier.weight[:] = scale * means
        network.classifier.bias[:] = -scale * means.square().sum(1) / 2
    saved("fitted", network, extractor)
    sounds = {
        "a.wav": noise(25) / 2,
        "b.wav": np.tile(melody()[9000:], 12),
        "c.wav": np.zeros(9000),
    }
    for file, signal in sounds.items():
        Path(file).write_bytes(encoded(signal, ".wav"))
    answers = json.loads(cli("predict", "hub:fitted", *sounds, "--json", "--jobs", 1).out)
    assert [answer["predicted"] for answer in answers] == ["noise", "tune", None]
    assert sum(answers[1]["probabilities"].values()) == pytest.approx(1)
