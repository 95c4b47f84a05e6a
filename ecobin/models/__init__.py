"""The model factory. An architecture is a module of this package; a trained model is a directory."""

import functools
import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from PIL import Image

from ecobin.catalogue import COARSE_PATHWAYS, Thing
from ecobin.core.prediction import Prediction
from ecobin.errors import EcoBinError
from ecobin.models.config import MANIFEST_FILE, WEIGHT_FILES, Architecture, ModelConfig, read_config
from ecobin.models.efficientnet import EfficientNetModel
from ecobin.models.greensort import GreenSortModel
from ecobin.models.siglip.model import SiglipModel, get_head_inputs
from ecobin.models.siglip.prompts import EMBEDDINGS_FILE
from ecobin.models.siglip.vision_encoder import load_vision_encoder
from ecobin.utils.paths import MODELS
from ecobin.utils.progress import Progress

DEFAULT_MODEL = "siglip"
TRAINING_HASHES_FILE = "trained-on.txt"
CHECKSUM_FILE = "checksum.txt"  # written for a Space, which lacks the checkpoint that the checksum covers
SHIPPED_MODELS = tuple(
    sorted(
        (path.parent.name for path in MODELS.glob(f"*/{MANIFEST_FILE}")),
        key=lambda name: (name != DEFAULT_MODEL, name),
    )
)

_load_lock = threading.Lock()


class Model(Protocol):
    """The interface of every architecture."""

    config: ModelConfig

    def predict_image(self, image: Image.Image, things: tuple[Thing, ...] = ()) -> Prediction:
        """Run one forward pass. An architecture without prompts ignores `things`.

        Args:
            image: An upright RGB image of any size.
            things: A region's custom things, to score zero-shot beside the catalogue's.
        """


_MODEL_CLASSES: dict[Architecture, Callable[[Path, ModelConfig], Model]] = {
    "siglip": SiglipModel,
    "efficientnet": EfficientNetModel,
    "greensort": GreenSortModel,
}


@dataclass(frozen=True)
class ModelInfo:
    """Display metadata of a model, for the front ends."""

    title: str
    role: Literal["default", "paper", "comparison", "own"]
    gives_bins: bool  # False for a binary classifier, whose prediction is never displayed as advice


_SHIPPED_MODEL_INFO = {
    "siglip": ModelInfo("EcoBin", "default", gives_bins=True),
    "efficientnet": ModelInfo("The paper's design (30 classes)", "paper", gives_bins=True),
    "greensort": ModelInfo("GreenSort", "comparison", gives_bins=False),
}


def describe_model(model: str | Path) -> ModelInfo:
    """Return the display metadata of `model`, a shipped model's name or a directory."""
    if model in _SHIPPED_MODEL_INFO:
        return _SHIPPED_MODEL_INFO[str(model)]
    directory = model_folder(model)
    is_binary = set(read_config(directory).labels) == set(COARSE_PATHWAYS)
    return ModelInfo(directory.name, "own", gives_bins=not is_binary)


def read_training_hashes(model: str | Path) -> frozenset[str]:
    """Return the `hash_photo` of each photo that `model` was trained or tuned on. Format 1 stores none."""
    path = model_folder(model) / TRAINING_HASHES_FILE
    return frozenset(path.read_text(encoding="ascii").split() if path.exists() else ())


def model_folder(model: str | Path) -> Path:
    """Return the absolute directory of `model`, a shipped model's name or a path."""
    directory = MODELS / model if model in SHIPPED_MODELS else Path(model)
    if not directory.is_dir():
        raise EcoBinError(
            f"There is no model {str(model)!r}. Choose {', '.join(SHIPPED_MODELS)} or a model folder."
        )
    return directory.resolve()


def load_model(model: str | Path, progress: Progress | None = None, things: tuple[Thing, ...] = ()) -> Model:
    """Return the process-wide instance of `model`, a shipped model's name or a directory.

    `progress` reports any download. The prompts of `things` are embedded now, not on the first prediction.
    """
    directory = model_folder(model)
    config = read_config(directory)
    if config.encoder_version:
        load_vision_encoder(config.encoder_version, directory, progress)
        get_head_inputs(config, things)
    with _load_lock:
        return _create_model(directory, config, (directory / MANIFEST_FILE).stat().st_mtime_ns)


def compute_checksum(model: str | Path) -> str:
    """Return the SHA-256 of the config values, weights and prompt embeddings of `model`.

    Results files and audits store this value, so the config is hashed by stored key, not by field name.
    """
    directory = model_folder(model)
    if (directory / CHECKSUM_FILE).is_file():
        return (directory / CHECKSUM_FILE).read_text(encoding="ascii")
    config = read_config(directory)
    checksum = hashlib.sha256(config.model_dump_json(by_alias=True, exclude_defaults=True).encode())
    paths = [directory / name for name in sorted(WEIGHT_FILES) if (directory / name).exists()]
    if config.prompted:
        paths.append(EMBEDDINGS_FILE)
    for path in paths:
        checksum.update(path.read_bytes())
    return checksum.hexdigest()


@functools.lru_cache(maxsize=8)
def _create_model(directory: Path, config: ModelConfig, mtime_ns: int) -> Model:
    """`mtime_ns` is part of the cache key, so that a retrained directory is reloaded."""
    return _MODEL_CLASSES[config.architecture](directory, config)
