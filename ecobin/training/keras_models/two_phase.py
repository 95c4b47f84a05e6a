"""The paper's training procedure (its sections III.C and III.D), which both stages follow."""

from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import keras
import numpy as np
from keras import layers, ops

from ecobin.datasets import Sample
from ecobin.models.config import Preprocessing
from ecobin.training.keras_models.backbone import FEATURE_CHANNELS
from ecobin.training.keras_models.fitting import (
    BatchDataset,
    EpochLog,
    RowLoader,
    create_image_loader,
    create_warmup_cosine_schedule,
    fit_resumable,
)
from ecobin.training.recipe import TwoPhaseSettings
from ecobin.utils.arrays import allocate_memmap
from ecobin.utils.progress import track_progress


@dataclass(frozen=True)
class LabelledSplit:
    samples: list[Sample]
    target_mask: np.ndarray  # (samples, classes), true for each correct class


@dataclass(frozen=True)
class StageResult:
    head: keras.Sequential
    history: dict[str, list[EpochLog]]  # by phase
    val_probabilities: np.ndarray  # (samples, classes)


def build_augmentation(seed: int) -> keras.Sequential:
    """Return the augmentation layers of the paper's Table 1."""
    return keras.Sequential(
        [
            layers.RandomRotation(30 / 360, seed=seed),
            layers.RandomZoom(0.2, seed=seed + 1),
            layers.RandomTranslation(0.15, 0.15, seed=seed + 2),
            layers.RandomFlip("horizontal_and_vertical", seed=seed + 3),
            layers.RandomBrightness(0.15, seed=seed + 4),
            layers.RandomContrast(0.15, seed=seed + 5),
        ]
    )


def build_head(class_count: int) -> keras.Sequential:
    """Return the classifier of the paper's Table 2, which takes the backbone's feature map."""
    return keras.Sequential(
        [
            keras.Input((None, None, FEATURE_CHANNELS)),
            layers.GlobalAveragePooling2D(),
            layers.BatchNormalization(),
            layers.Dropout(0.3),
            layers.Dense(256, activation="swish", kernel_regularizer=keras.regularizers.L2(1e-4)),
            layers.Dropout(0.2),
            layers.Dense(class_count, activation="softmax"),
        ]
    )


def unfreeze_top_layers(backbone: keras.Model, fraction: float) -> None:
    """Make only the top `fraction` of the layers trainable. Batch normalization stays in inference mode."""
    first_trainable_index = int(len(backbone.layers) * (1 - fraction))
    for index, layer in enumerate(backbone.layers):
        layer.trainable = index >= first_trainable_index and not isinstance(layer, layers.BatchNormalization)


def split_frozen_layers(backbone: keras.Model) -> tuple[keras.Model, keras.Model]:
    """Return `backbone` as two models that share its weights, split after the last frozen residual block."""
    frozen_layers = takewhile(lambda layer: not layer.trainable_weights, backbone.layers)
    # No skip connection crosses the output of a residual sum, or of the input's rescaling.
    *_, boundary = (
        layer.output for layer in frozen_layers if isinstance(layer, (layers.Add, layers.Rescaling))
    )
    return keras.Model(backbone.input, boundary), keras.Model(boundary, backbone.output)


def compute_accuracy(targets: keras.KerasTensor, probabilities: keras.KerasTensor) -> keras.KerasTensor:
    """Return 1 for each row whose top-1 class is any of its nonzero `targets`, and otherwise 0."""
    top_targets = ops.take_along_axis(targets, ops.argmax(probabilities, axis=1)[:, None], axis=1)
    return ops.cast(top_targets[:, 0] > 0, "float32")


def train_stage(
    backbone: keras.Model,
    train: LabelledSplit,
    val: LabelledSplit,
    settings: TwoPhaseSettings,
    batch_size: int,
    seed: int,
    work_directory: Path,
) -> StageResult:
    """Train a new head, then fine-tune it with the top of `backbone`, which is modified in place."""
    keras.utils.set_random_seed(seed)
    work_directory.mkdir(parents=True, exist_ok=True)
    unfreeze_top_layers(backbone, settings.unfreeze_fraction)
    head, augmentation = build_head(train.target_mask.shape[1]), build_augmentation(seed)
    preprocessing = Preprocessing(size=backbone.input_shape[1])
    train_inputs = create_image_loader(train.samples, preprocessing)
    val_inputs = create_image_loader(val.samples, preprocessing)
    class_sizes = np.maximum(train.target_mask.sum(axis=0), 1)
    class_weights = (
        class_sizes.mean() / class_sizes if settings.balance_classes else np.ones(len(class_sizes))
    )

    def create_batches(
        loader: RowLoader, split: LabelledSplit, shuffle_seed: int | None = None
    ) -> BatchDataset:
        targets = (split.target_mask / split.target_mask.sum(axis=1, keepdims=True)).astype(np.float32)
        return BatchDataset(loader, targets, targets @ class_weights, batch_size, shuffle_seed)

    def run_phase(
        phase: str,
        model: keras.Model,
        train_loader: RowLoader,
        val_loader: RowLoader,
        learning_rate: object,
        epochs: int,
    ) -> list[EpochLog]:
        model.compile(
            keras.optimizers.Adam(learning_rate, clipnorm=settings.clipnorm),
            keras.losses.CategoricalCrossentropy(label_smoothing=settings.label_smoothing),
            metrics=[
                keras.metrics.MeanMetricWrapper(compute_accuracy, name="accuracy")
            ],  # a history.json key
        )
        return fit_resumable(
            model,
            lambda epoch: create_batches(train_loader, train, seed + epoch),
            create_batches(val_loader, val),
            epochs,
            settings.patience,
            work_directory / phase,
        )

    def cache_outputs(
        name: str, model: keras.Model, train_loader: RowLoader, val_loader: RowLoader
    ) -> tuple[RowLoader, RowLoader]:
        """Run the frozen `model` once on each `val` row and on one augmented view of each `train` row."""
        return _cache_rows(
            work_directory / f"train-{name}.npy",
            lambda rows: model.predict_on_batch(augmentation(train_loader(rows), training=True)),
            len(train.samples),
            batch_size,
        ), _cache_rows(
            work_directory / f"val-{name}.npy",
            lambda rows: model.predict_on_batch(val_loader(rows)),
            len(val.samples),
            batch_size,
        )

    if settings.cache_activations:
        frozen_layers, backbone = split_frozen_layers(backbone)
        train_inputs, val_inputs = cache_outputs("activations", frozen_layers, train_inputs, val_inputs)
        augmentation = layers.Identity()  # the cached view is already augmented

    pooled_backbone = keras.Sequential([backbone, layers.GlobalAveragePooling2D(keepdims=True)])
    train_features, val_features = cache_outputs("features", pooled_backbone, train_inputs, val_inputs)
    head_logs = run_phase(
        "head", head, train_features, val_features, settings.head_learning_rate, settings.head_epochs
    )

    head.layers[1].trainable = False  # the paper: "every batch-normalization layer in inference mode"
    model = keras.Sequential([keras.Input(backbone.input_shape[1:]), augmentation, backbone, head])
    steps_per_epoch = len(create_batches(train_inputs, train, seed))
    schedule = create_warmup_cosine_schedule(
        settings.start_rate,
        settings.peak_rate,
        settings.end_rate,
        warmup_steps=round(min(settings.warmup_epochs, settings.epochs - 1) * steps_per_epoch),
        total_steps=settings.epochs * steps_per_epoch,
    )
    fine_tuning_logs = run_phase("fine-tuning", model, train_inputs, val_inputs, schedule, settings.epochs)
    val_probabilities = model.predict(create_batches(val_inputs, val), verbose=0)
    return StageResult(head, {"head": head_logs, "fine-tuning": fine_tuning_logs}, val_probabilities)


def _cache_rows(path: Path, compute_rows: RowLoader, row_count: int, batch_size: int) -> RowLoader:
    """Return a loader that reads `compute_rows`'s float32 outputs from `path`, writing it if missing."""
    if not path.exists():
        partial_path = path.with_suffix(".partial")
        outputs = allocate_memmap(
            partial_path, np.float32, (row_count, *compute_rows(np.arange(1)).shape[1:])
        )
        for start in track_progress(range(0, row_count, batch_size), f"Frozen layers ({path.stem})"):
            rows = np.arange(start, min(start + batch_size, row_count))
            outputs[rows] = compute_rows(rows)
        del outputs  # unmap the file before renaming it
        partial_path.replace(path)
    return np.load(path, "r").__getitem__
