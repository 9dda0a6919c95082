"""Each thing that can go wrong with a model's files has a message that says what to do."""

import json
import shutil
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import spacy
from huggingface_hub import constants
from safetensors.numpy import load_file, save_file

from spacy_classic import ClassicError
from spacy_classic.transformer import Encoder
from tiny_models import tiny, write_model

COMMIT = "a" * 40


def use(name, **settings):
    nlp = spacy.blank("en")
    nlp.add_pipe("classic_transformer", config={"model": {"name": str(name), **settings}})
    return nlp("the boat")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "gpt2"}, "architecture is gpt2.*one of bert, distilbert, roberta"),
        ({"hidden_act": "silu"}, "activation is silu"),
        ({"position_embedding_type": "relative_key"}, "relative_key, which is not supported"),
        ({"num_attention_heads": 5}, r"config\.json is damaged"),
        ({"hidden_size": "wide"}, r"config\.json is damaged"),
        ({"num_hidden_layers": 3}, r"safetensors is damaged \(it has no encoder\.layer\.2"),
        ({"intermediate_size": 8}, "has the shape"),
    ],
)
def test_a_config_that_does_not_fit(config, message, tmp_path):
    with pytest.raises(ClassicError, match=message):
        use(write_model(tmp_path, **config))


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: b"", lambda data: b"[]"])
def test_a_damaged_file_is_named(file, damage, tmp_path):
    path = write_model(tmp_path) / file
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ClassicError, match=f"{file} is damaged.*get it again"):
        use(tmp_path)


def test_weights_that_are_no_numbers(tmp_path):
    tensors = load_file(file := write_model(tmp_path) / "model.safetensors")
    tensors["bert.embeddings.LayerNorm.bias"][0] = np.nan
    save_file(tensors, file)
    with pytest.raises(ClassicError, match=r"LayerNorm\.bias is not finite"):
        use(tmp_path)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("config.json", r"has no config\.json"),
        ("tokenizer.json", "has no tokenizer"),
        ("model.safetensors", r"only in a pickle.*save_pretrained"),
    ],
)
def test_a_missing_file(file, message, tmp_path):
    (write_model(tmp_path) / file).rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(ClassicError, match=message):
        use(tmp_path)


def test_a_file_outside_the_folder_is_not_read(tmp_path):
    modules = [{"path": "../other", "type": "Pooling"}]
    (write_model(tmp_path) / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(ClassicError, match="outside its folder"):
        use(tmp_path)


@pytest.mark.parametrize("package", ["tokenizers", "safetensors"])
def test_a_missing_extra(package, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ClassicError, match=rf"{package}.*spacy-classic\[transformers\]"):
        use(tiny())


@pytest.mark.parametrize("name", ["", "./absent", "/absent/model", "a/b/c"])
def test_a_folder_that_is_not_there(name):
    with pytest.raises(ClassicError, match="There is no folder"):
        use(name)


@pytest.mark.parametrize("setting", [{"window": 2}, {"overlap": 0.9}, {"threads": 0}])
def test_settings_out_of_range(setting):
    with pytest.raises(ClassicError, match=f"{next(iter(setting))} is"):
        use(tiny(), **setting)


class Hub(BaseHTTPRequestHandler):
    """Serves the tiny model as "some/model"."""

    def do_HEAD(self):
        self.server.asked.append(self.path)
        path = Path(tiny(), self.path.split("/", 5)[-1])
        is_known = self.path.startswith("/some/model/resolve/")
        data = path.read_bytes() if is_known and path.is_file() else b""
        self.send_response(200 if data else 404)
        if not (data or self.server.is_mirror):
            self.send_header("X-Error-Code", "EntryNotFound" if is_known else "RepoNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", sha256(data).hexdigest())
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture(params=["hub", "a mirror that gives no reasons"])
def hub(tmp_path, monkeypatch, request):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, address = [], f"http://127.0.0.1:{server.server_port}"
        server.is_mirror = request.param != "hub"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        yield server
        server.shutdown()


def test_a_model_is_downloaded_once(hub):
    assert use("some/model").tensor.tolist() == use(tiny()).tensor.tolist()
    assert any(path.endswith(f"{COMMIT}/model.safetensors") for path in hub.asked)
    hub.asked.clear()
    Encoder.published("some/model")
    assert hub.asked == []


def test_a_saved_pipeline_needs_no_hub(hub, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("classic_transformer", config={"model": {"name": "some/model"}})
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "cache")
    hub.asked.clear()
    assert spacy.load(tmp_path / "saved")("a").tensor.tolist() == nlp("a").tensor.tolist()
    assert hub.asked == []


def test_an_unknown_name(hub):
    with pytest.raises(ClassicError, match=r"neither a folder nor a model.*Check the name"):
        use("some/other")


def test_no_network(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ClassicError, match=r"cannot be fetched.*name its folder"):
        use("some/model")


def test_no_network_and_a_cache_that_may_lack_the_pooling(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    for head in ("masked", None):
        folder = write_model(tmp_path / f"cache/models--some--{head}/snapshots/{COMMIT}", head=head)
    assert use("some/masked", revision=COMMIT).has_vector
    with pytest.raises(ClassicError, match=r"whether some/None has a modules\.json.*its folder"):
        use("some/None", revision=COMMIT)
    assert use(folder).has_vector
