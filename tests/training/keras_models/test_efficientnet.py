import json

import keras
import pytest
from keras import layers
from support.training import write_recipe

from ecobin import Sorter
from ecobin.datasets import load_samples
from ecobin.training.keras_models import efficientnet
from ecobin.training.keras_models.backbone import FEATURE_CHANNELS
from ecobin.training.run import train_model

pytestmark = pytest.mark.slow


def build_tiny_backbone(input_size):
    """Return a backbone with the real one's stride and channel count. Tracing the real one takes minutes."""
    pixels = keras.Input((input_size, input_size, 3))
    features = layers.Conv2D(16, 32, strides=32)(layers.Rescaling(1 / 255)(pixels))
    features = layers.BatchNormalization()(features)
    return keras.Model(pixels, layers.Conv2D(FEATURE_CHANNELS, 1, activation="swish")(features))


@pytest.fixture(scope="module", params=["false", "true"], ids=["fresh_views", "cached_activations"])
def model_directory(request, small_manifest, tmp_path_factory):
    directory = tmp_path_factory.mktemp("efficientnet")
    recipe = write_recipe("efficientnet", directory, head_epochs=1, epochs=1, size=32)
    recipe.write_text(
        recipe.read_text().replace("patience", f"cache_activations = {request.param}\npatience")
    )
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(efficientnet, "load_pretrained_backbone", build_tiny_backbone)
        train_model(recipe, small_manifest, directory / "model")
    return directory / "model"


@pytest.fixture(scope="module")
def epoch_logs(model_directory):
    return json.loads((model_directory / "history.json").read_text())["epochs"]


def test_train_model_runs_both_phases_of_both_stages(epoch_logs):
    assert [(log["stage"], log["phase"]) for log in epoch_logs] == [
        (stage, phase) for stage in ("stage_a", "stage_b") for phase in ("head", "fine-tuning")
    ]


def test_train_model_writes_stored_history_keys(epoch_logs):
    expected = {"stage", "phase", "loss", "accuracy", "val_loss", "val_accuracy", "kept"}
    assert all(log.keys() == expected for log in epoch_logs)


def test_exported_model_predicts_contamination(model_directory, small_manifest):
    sorter = Sorter(model_directory)
    verdict = sorter.decide(sorter.read(load_samples(small_manifest)[0].path), item="aluminum_soda_cans")
    assert verdict.threshold == 0.9
    assert 0 < verdict.contamination < 1
