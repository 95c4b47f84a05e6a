"""The object detector's network and loss.

It is anchor-free. Each grid cell predicts the box of the object under it, and a score that peaks at that
object's centre.
"""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from ecobin.training.detector.targets import compute_cell_centres
from ecobin.training.keras_models.backbone import load_timm_weights

REPOSITORY = "timm/tf_efficientnetv2_b0.in1k"
REVISION = "30b1df5883752d711e047538d9b01db797782818"

# At strides 8, 16 and 32. The last stage's other four blocks would add 2 MB.
_FEATURE_LAYERS = "block3b_add", "block5e_add", "block6d_add"
_HIDDEN_SIZE, _HEAD_COUNT = 128, 4
_MEAN, _STD = 255 * np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)])  # ImageNet's

Tensor = Any


def build_backbone(input_size: int, pretrained: bool, frozen_stages: int) -> keras.Model:
    """Return EfficientNetV2-B0 up to `_FEATURE_LAYERS`. Any `frozen_stages` also freezes every batch norm."""
    pixels = keras.Input((input_size, input_size, 3))
    # Not `layers.Normalization`, whose constants tf2onnx exports as graph inputs.
    # They span a whole row, because ONNX Runtime broadcasts slowly over only three channels.
    scale, offset = (np.tile(value, (input_size, 1)).tolist() for value in (1 / _STD, -_MEAN / _STD))
    normalized = layers.Rescaling(scale, offset)(pixels)
    full_model = keras.applications.EfficientNetV2B0(False, None, normalized, include_preprocessing=False)
    model = keras.Model(pixels, [full_model.get_layer(name).output for name in _FEATURE_LAYERS])
    if pretrained:
        load_timm_weights(model, REPOSITORY, REVISION)
    if frozen_stages:
        frozen_prefixes = ("stem", *(f"block{stage + 1}" for stage in range(frozen_stages)))
        for layer in model.layers:
            layer.trainable = not (
                layer.name.startswith(frozen_prefixes) or isinstance(layer, layers.BatchNormalization)
            )
    return model


def build_network(input_size: int, pretrained: bool, frozen_stages: int = 0) -> keras.Model:
    """Map pixels in [0, 255] to (grid_size, grid_size, 5): left, top, right, bottom, logit."""
    backbone = build_backbone(input_size, pretrained, frozen_stages)
    stride_8, stride_16, stride_32 = backbone.outputs
    # Attention gives a global receptive field, to cover a frame-filling object and tell it from its parts.
    x = layers.Reshape((-1, _HIDDEN_SIZE))(_apply_conv_block(stride_32, _HIDDEN_SIZE, 1, None))
    x = _apply_transformer_block(_apply_transformer_block(_PositionEmbedding()(x)))
    x = layers.Reshape((*stride_32.shape[1:3], _HIDDEN_SIZE))(x)
    for features, channels in ((stride_16, 96), (stride_8, 48)):
        upsampled = layers.UpSampling2D(interpolation="bilinear")(_apply_conv_block(x, channels, 1, None))
        x = upsampled + _apply_conv_block(features, channels, 1, None)
        x = x + _apply_conv_block(_apply_conv_block(x, channels, 3), channels, 3, None)
    # Scores start near 2%, or the loss of the many background cells would dominate the first steps.
    bias_initializer = keras.initializers.Constant([0, 0, 0, 0, -4])
    kernel_initializer = keras.initializers.RandomNormal(stddev=0.01)
    head = layers.Conv2D(5, 1, kernel_initializer=kernel_initializer, bias_initializer=bias_initializer)
    return keras.Model(backbone.input, _BoxDecoder()(head(_apply_conv_block(x, 64, 3))))


def compute_loss(targets: Tensor, predictions: Tensor) -> Tensor:
    """Return the generalized IoU box loss plus the quality focal score loss (Li et al., 2020).

    `targets` is (..., 7), from `encode_targets`. `predictions` is (..., 5), from `build_network`.
    """
    target_box, centreness = targets[..., :4], targets[..., 4]
    box_weight, score_weight = targets[..., 5], targets[..., 6]
    predicted_box, logit = predictions[..., :4], predictions[..., 4]

    def compute_area(top_left: Tensor, bottom_right: Tensor) -> Tensor:
        sides = ops.relu(bottom_right - top_left)
        return sides[..., 0] * sides[..., 1]

    min_edges, max_edges = ops.minimum(target_box, predicted_box), ops.maximum(target_box, predicted_box)
    intersection = compute_area(max_edges[..., :2], min_edges[..., 2:])
    enclosing_area = compute_area(min_edges[..., :2], max_edges[..., 2:])
    target_area, predicted_area = (
        compute_area(box[..., :2], box[..., 2:]) for box in (target_box, predicted_box)
    )
    union = target_area + predicted_area - intersection
    box_loss = box_weight * (1 - intersection / union + (enclosing_area - union) / enclosing_area)

    target_score = centreness * ops.stop_gradient(intersection / union)
    cross_entropy = ops.binary_crossentropy(target_score, logit, from_logits=True)
    score_loss = score_weight * cross_entropy * ops.square(target_score - ops.sigmoid(logit))
    return (2 * ops.sum(box_loss) + 0.2 * ops.sum(score_loss)) / ops.maximum(ops.sum(box_weight), 1)


def _apply_conv_block(x: Tensor, channels: int, kernel_size: int, activation: str | None = "relu") -> Tensor:
    x = layers.BatchNormalization(momentum=0.9)(
        layers.Conv2D(channels, kernel_size, padding="same", use_bias=False)(x)
    )
    return layers.Activation(activation)(x)


def _apply_transformer_block(x: Tensor) -> Tensor:
    """Apply a pre-norm transformer block, built from matrix products that every ONNX runtime supports."""
    normalized, head_size = layers.LayerNormalization()(x), _HIDDEN_SIZE // _HEAD_COUNT
    query, key, value = (
        layers.Permute(axes)(
            layers.Reshape((-1, _HEAD_COUNT, head_size))(layers.Dense(_HIDDEN_SIZE)(normalized))
        )
        for axes in ((2, 1, 3), (2, 3, 1), (2, 1, 3))
    )
    attended = ops.matmul(layers.Softmax()(ops.matmul(query, key) * head_size**-0.5), value)
    x = x + layers.Dense(_HIDDEN_SIZE)(
        layers.Reshape((-1, _HIDDEN_SIZE))(layers.Permute((2, 1, 3))(attended))
    )
    return x + layers.Dense(_HIDDEN_SIZE)(
        layers.Dense(2 * _HIDDEN_SIZE, "relu")(layers.LayerNormalization()(x))
    )


class _PositionEmbedding(layers.Layer):
    """Adds a learned position embedding, initialized with 2D sinusoids."""

    def build(self, input_shape: tuple[int, ...]) -> None:
        grid_size = round(input_shape[1] ** 0.5)
        positions = np.indices((grid_size, grid_size)).reshape(2, -1).T / grid_size
        phases = (positions[..., None] * np.geomspace(1, 20, _HIDDEN_SIZE // 4)).reshape(input_shape[1], -1)
        sinusoids = np.hstack([np.sin(phases), np.cos(phases)])
        self.embedding = self.add_weight(sinusoids.shape, keras.initializers.Constant(sinusoids))

    def call(self, x: Tensor) -> Tensor:
        return x + self.embedding


class _BoxDecoder(layers.Layer):
    """Converts the log distances from each cell's centre to a box's four edges into box coordinates."""

    def call(self, x: Tensor) -> Tensor:
        grid_size = x.shape[1]
        # Minus half a cell, because a cell's centre can lie just outside a thin object.
        distances = 0.15 * ops.exp(ops.minimum(x[..., :4], 3)) - 0.5 / grid_size
        boxes = distances * np.array([-1, -1, 1, 1], np.float32) + np.tile(compute_cell_centres(grid_size), 2)
        return ops.concatenate([boxes, x[..., 4:]], axis=-1)
