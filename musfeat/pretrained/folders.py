"""Finding a model's files, and what they say of the model. Nothing here loads PyTorch."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from musfeat.errors import MusfeatError, UsageError

# Settings, vocabularies and weights. A model's own Python files are never fetched.
_SETTINGS = ["*.json", "*.txt", "*.model"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "checkpoint*/*"]
_HUB_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?(@[\w./-]+)?")
_WIDTH_KEYS = ("hidden_size", "d_model", "dim", "n_embd")
_AUDIOSET_CLASSES = 527


@dataclass(frozen=True)
class ModelFolder:
    name: str
    """As the user gave it."""
    path: Path
    revision: str
    """The hub's commit, or a hash of the files of a local folder."""

    def settings(self, file: str) -> dict[str, Any]:
        """The content of one of the model's JSON files; empty if it has no such file."""
        try:
            return dict(json.loads((self.path / file).read_bytes()))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError):
            raise MusfeatError(f"{self.name}: its {file} is damaged; get the model again") from None

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.settings("config.json")

    @cached_property
    def takes_sound(self) -> bool:
        extractor = self.settings("processor_config.json").get("feature_extractor", {})
        return "sampling_rate" in self.settings("preprocessor_config.json") | extractor

    @property
    def width(self) -> int:
        """How many numbers its embedding has."""
        takes_text = any(self.path.glob("tokenizer*")) or any(self.path.glob("vocab*"))
        widths = [self.config[key] for key in _WIDTH_KEYS if isinstance(self.config.get(key), int)]
        if not widths or "text_config" in self.config or not (self.takes_sound or takes_text):
            raise UsageError(f"{self.name} is not an encoder of text or of sound; name another")
        return widths[0]

    @property
    def classes(self) -> list[str]:
        """What an audio classifier tells apart, in the order of its outputs."""
        heads = ("ForAudioClassification", "ForSequenceClassification")
        if not (self.takes_sound and "".join(self.config.get("architectures", ())).endswith(heads)):
            raise UsageError(
                f"{self.name} is not an audio classifier; to train on its embeddings, "
                f"extract with --features hub:{self.name}"
            )
        # Transformers does not save the names of two classes that were left unnamed.
        labels = self.config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
        names = [str(labels[number]) for number in sorted(labels, key=int)]
        return [f"{name} ({n})" if name in names[:n] else name for n, name in enumerate(names)]

    @property
    def gives_tags(self) -> bool:
        """Whether several classes may apply at once. Models of AudioSet often fail to say so."""
        is_declared = self.config.get("problem_type") == "multi_label_classification"
        return is_declared or len(self.classes) == _AUDIOSET_CLASSES


def fetch(name: str) -> None:
    """Download a model of the hub, unless this machine has it already."""
    _require_extra()
    if _is_folder(name) or _in_cache(name):
        return
    import huggingface_hub

    repository, _, revision = name.partition("@")
    for weights in _WEIGHTS:
        try:
            path = huggingface_hub.snapshot_download(
                repository,
                revision=revision or None,
                allow_patterns=[*_SETTINGS, weights],
                ignore_patterns=_OTHER_RUNTIMES,
            )
        except Exception as error:
            # The client passes on the errors of whichever HTTP library it uses.
            reason = str(error).strip().partition("\n")[0][:120]
            raise MusfeatError(
                f"{name} is not a folder, and cannot be fetched from the Hugging Face hub "
                f"({reason}); check its name and the connection"
            ) from None
        if _is_whole(Path(path)):
            return
    raise MusfeatError(f"{name} has no config.json and weights for PyTorch; name another model")


def find(name: str) -> ModelFolder:
    """A folder, or a model that was fetched before. This never uses the network."""
    _require_extra()
    if _is_folder(name):
        path = Path(name).expanduser()
        if not _is_whole(path):
            raise MusfeatError(f"{name} lacks config.json or weights; name a model's own folder")
        files = sorted({file for each in (*_SETTINGS, *_WEIGHTS) for file in path.glob(each)})
        return ModelFolder(name, path, _hash(tuple((f, f.stat().st_mtime_ns) for f in files)))
    if cached := _in_cache(name):
        return ModelFolder(name, cached, cached.name)
    repository, _, revision = name.partition("@")
    command = f"hf download {repository}" + f" --revision {revision}" * bool(revision)
    raise MusfeatError(
        f"{name} is not a folder here, and musfeat downloads only a model that you name yourself; "
        f"to get it from the Hugging Face hub, run: {command}"
    )


def _require_extra() -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise MusfeatError(
            "hub: needs the pretrained extra; run: pip install 'musfeat[pretrained]'"
        )


def _is_folder(name: str) -> bool:
    if Path(name).expanduser().is_dir():
        return True
    if not _HUB_NAME.fullmatch(name):
        raise UsageError(f"hub:{name} is neither a folder nor a name such as hub:owner/model")
    return False


def _in_cache(name: str) -> Path | None:
    import huggingface_hub

    repository, _, revision = name.partition("@")
    with suppress(ValueError):
        config = huggingface_hub.try_to_load_from_cache(
            repository, "config.json", revision=revision or None
        )
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return Path(config).parent
    return None


def _is_whole(path: Path) -> bool:
    return (path / "config.json").exists() and any(any(path.glob(each)) for each in _WEIGHTS)


@lru_cache(8)
def _hash(files: tuple[tuple[Path, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, _ in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]
