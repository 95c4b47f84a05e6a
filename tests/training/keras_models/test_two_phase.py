import numpy as np

from ecobin.training.keras_models.backbone import build_backbone
from ecobin.training.keras_models.two_phase import (
    build_augmentation,
    build_head,
    split_frozen_layers,
    unfreeze_top_layers,
)


def test_build_head_matches_paper_table_2():
    parameter_counts = [layer.count_params() for layer in build_head(30).layers if layer.weights]
    assert parameter_counts == [5120, 327_936, 7710]


def test_build_augmentation_has_six_layers_of_paper_table_1():
    assert len(build_augmentation(0).layers) == 6


def test_unfreeze_top_layers_skips_batch_normalization_and_lower_layers():
    backbone = build_backbone(32)
    unfreeze_top_layers(backbone, 0.5)
    midpoint = len(backbone.layers) // 2
    assert not any(layer.trainable_weights for layer in backbone.layers[:midpoint])
    assert {weight.name for weight in backbone.trainable_weights} == {"kernel", "bias"}
    assert any(layer.trainable_weights for layer in backbone.layers[midpoint : midpoint + 5])


def test_split_frozen_layers_computes_the_same_features_and_keeps_every_trainable_weight():
    backbone = build_backbone(32)
    unfreeze_top_layers(backbone, 0.5)
    frozen_layers, top_layers = split_frozen_layers(backbone)
    assert frozen_layers.layers[-1].name == "block5g_add"
    assert not frozen_layers.trainable_weights
    assert set(map(id, top_layers.trainable_weights)) == set(map(id, backbone.trainable_weights))
    pixels = np.random.default_rng(0).uniform(0, 255, (1, 32, 32, 3)).astype(np.float32)
    np.testing.assert_array_equal(top_layers(frozen_layers(pixels)), backbone(pixels))
