"""Train a `siglip` model, by fine-tuning the shipped heads or from a zero-shot initialization."""

import json
import logging
import shutil
from dataclasses import replace
from typing import Any

import numpy as np

from ecobin.datasets import Sample
from ecobin.errors import EcoBinError, require_train_extra
from ecobin.models import DEFAULT_MODEL, TRAINING_HASHES_FILE, model_folder
from ecobin.models.config import ModelConfig, read_config
from ecobin.models.siglip.adapter import ADAPTER_FILE, Adapter, read_adapter
from ecobin.models.siglip.vision_encoder import (
    ADAPTED_ENCODER_VERSION,
    BASE_ENCODER_VERSION,
    load_vision_encoder,
)
from ecobin.sorter import Sorter
from ecobin.training.job import TrainingJob
from ecobin.training.recipe import ContaminationHeadSettings, SiglipRecipe, TuningSettings
from ecobin.training.siglip import stage_a, stage_b
from ecobin.training.siglip.augmentations import load_original
from ecobin.training.siglip.checkpoint import CHECKPOINT_FILE, Checkpoint, read_checkpoint, write_checkpoint
from ecobin.training.siglip.examples import Examples, build_examples, concatenate_examples
from ecobin.training.siglip.features import ORIGINAL_VIEW, FeatureStore
from ecobin.training.siglip.heads import ContaminationHeads, Heads, export_heads
from ecobin.training.siglip.patch_classifier import fit_patch_classifier
from ecobin.training.siglip.views import TrainingViews, extract_training_views
from ecobin.utils.progress import TerminalProgress, track_progress

# The number of clean `val` photos that the threshold is selected on. With too few, it keeps its default.
_MIN_THRESHOLD_SAMPLES, _MAX_THRESHOLD_SAMPLES = 50, 1000
_DEFAULT_THRESHOLD = 0.5
# Stage A alone needs only enough composites to keep an item's label under dirt.
_STAGE_A_COMPOSITE_DIVISOR = 3
_HALF_WEIGHT_EXAMPLE_COUNT = 200  # this many new examples have half the total weight of the replay buffer

logger = logging.getLogger(__name__)


def train_model(recipe: SiglipRecipe, job: TrainingJob) -> str:
    """Write the model to `job.output_directory`. Return a before/after report if fine-tuning, else ""."""
    encoder_version = ADAPTED_ENCODER_VERSION if recipe.uses_adapter else BASE_ENCODER_VERSION
    if recipe.uses_adapter:
        _resolve_adapter(recipe.tuning, job, recipe.seed).write_file(job.output_directory / ADAPTER_FILE)
    encoder = load_vision_encoder(encoder_version, job.output_directory, TerminalProgress())
    store = FeatureStore(encoder, job.work_directory, recipe.seed)
    samples = list(filter(job.is_allowed, job.train))
    labels = {label for sample in samples for label in sample.items}
    heads = stage_a.initialize_heads(labels, recipe.stage_a.prompt_scale, recipe.stage_a.class_prior)
    if job.from_scratch or job.tune or not recipe.uses_adapter or not heads.prompt_scale:
        heads = stage_a.add_classes(heads, labels, job.region)
        _train_from_scratch(heads, samples, encoder_version, recipe, job, store)
        return ""
    return _fine_tune_shipped_heads(labels, samples, recipe, job, store)


def _train_from_scratch(
    heads: Heads,
    samples: list[Sample],
    encoder_version: str,
    recipe: SiglipRecipe,
    job: TrainingJob,
    store: FeatureStore,
) -> None:
    settings = recipe.stage_b if heads.prompt_scale else None
    composite_count = settings.composite_count if settings else 0
    if job.keep_stage_b:
        composite_count //= _STAGE_A_COMPOSITE_DIVISOR
    augment = recipe.augmented_weight > 0
    views = extract_training_views(samples, augment, composite_count, store, vary_camera=not job.keep_stage_b)
    examples = _build_training_examples(views, recipe, job)
    val = _build_held_out_examples(job.val, job, store)
    heads, losses = stage_a.fit_head(heads, examples, job.region, recipe.stage_a.weight_decay)
    heads = stage_a.calibrate_temperature(heads, val, job.region)  # without the expert, which is off in homes
    history = [_create_history_entry("Items", len(examples), losses)]
    is_home = np.array([sample.source in recipe.stage_a.source_shares for sample in views.list_samples()])
    has_both_domains = len(set(is_home[examples.item_weights > 0])) == 2
    if has_both_domains and heads.prompt_scale and (weight_decay := recipe.stage_a.expert_weight_decay):
        heads, losses = stage_a.fit_expert(heads, examples, is_home, job.region, weight_decay)
        history.append(_create_history_entry("Expert", np.count_nonzero(~is_home), losses))
    if job.keep_stage_b:
        shipped = read_checkpoint(model_folder(DEFAULT_MODEL) / CHECKPOINT_FILE)
        heads = replace(heads, stage_b=shipped.heads.stage_b)
        _inherit_training_hashes(job)
    elif settings and views.composites.samples:
        image_head = stage_b.initialize_head(examples, settings.prompt_scale)
        image_head, losses = stage_b.fit_head(image_head, examples, settings)
        patch_hidden, patch_output, patch_losses = fit_patch_classifier(views, recipe.seed)
        image_head = stage_b.calibrate_head(image_head, val)
        heads = replace(heads, stage_b=ContaminationHeads(image_head, patch_hidden, patch_output))
        history.append(
            _create_history_entry("Dirt", np.count_nonzero(examples.contamination_weights), losses)
        )
        history.append(_create_history_entry("Heat map", len(views.composites.samples), patch_losses))
    elif settings:
        logger.warning(
            "No clean recyclable has a mask or a plain background for synthetic contamination, "
            "so this model will not detect contamination."
        )

    config = ModelConfig(
        architecture="siglip", labels=(), seed=recipe.seed, split=recipe.split, licence=recipe.licence
    ).copy_with(encoder_version=encoder_version, threshold=_DEFAULT_THRESHOLD if heads.stage_b else None)
    if heads.prompt_scale:
        config = config.copy_with(**recipe.decision.model_dump())
    _write_model(heads, config, history, job)
    if settings and heads.stage_b:
        _select_threshold(settings, job)
    if recipe.uses_adapter:
        homes = examples[np.flatnonzero(is_home[: len(samples)])]
        checkpoint = Checkpoint(heads, examples, val, homes)
        write_checkpoint(checkpoint, job.output_directory / CHECKPOINT_FILE, recipe.seed)


def _fine_tune_shipped_heads(
    labels: set[str], samples: list[Sample], recipe: SiglipRecipe, job: TrainingJob, store: FeatureStore
) -> str:
    """Fine-tune on `samples`, and return the report. Weight decay and a replay buffer limit forgetting."""
    shipped_directory = model_folder(DEFAULT_MODEL)
    checkpoint = read_checkpoint(shipped_directory / CHECKPOINT_FILE)
    replay_buffer = checkpoint.replay_buffer
    initial_heads = stage_a.add_classes(checkpoint.heads, labels, job.region)
    views = extract_training_views(samples, recipe.augmented_weight > 0, 0, store)
    new_examples = _build_training_examples(views, recipe, job)
    weight_ratio = len(new_examples) / (len(new_examples) + _HALF_WEIGHT_EXAMPLE_COUNT)
    examples = concatenate_examples(replay_buffer, new_examples.rescale_weights(replay_buffer, weight_ratio))

    heads, losses = stage_a.fit_head(
        initial_heads, examples, job.region, recipe.stage_a.weight_decay, len(replay_buffer)
    )
    history = [_create_history_entry("Items", len(examples), losses)]
    if heads.stage_b and recipe.stage_b and any(sample.condition for sample in samples):
        image_head, losses = stage_b.fine_tune_head(
            heads.stage_b.image_head, replay_buffer, examples, recipe.stage_b
        )
        heads = replace(heads, stage_b=replace(heads.stage_b, image_head=image_head))
        history.append(
            _create_history_entry("Dirt", np.count_nonzero(examples.contamination_weights), losses)
        )
    config = read_config(shipped_directory).copy_with(
        seed=recipe.seed, split=recipe.split, **recipe.decision.model_dump()
    )
    _write_model(heads, config, history, job)
    _inherit_training_hashes(job)

    evaluation_sets = {
        "Your photos that were trained on": new_examples[np.arange(len(samples))],
        "Your photos that were held out": _build_held_out_examples([*job.val, *job.test], job, store),
        "Photos from other homes": checkpoint.homes,
        "Others": checkpoint.held_out,
    }
    lines = ["The shipped model, then yours:"]
    for title, held_out in evaluation_sets.items():
        if not len(held_out):
            continue
        before = _compute_metrics(initial_heads, held_out, config, job)
        after = _compute_metrics(heads, held_out, config, job)
        lines.append(f"{title} ({len(held_out):,})")
        lines += [f"  {metric}: {before[metric]:.1%} to {after[metric]:.1%}" for metric in after]
    return "\n".join(lines)


def _inherit_training_hashes(job: TrainingJob) -> None:
    source = model_folder(DEFAULT_MODEL) / TRAINING_HASHES_FILE
    shutil.copyfile(source, job.output_directory / TRAINING_HASHES_FILE)


def _compute_metrics(
    heads: Heads, examples: Examples, config: ModelConfig, job: TrainingJob
) -> dict[str, float]:
    metrics = stage_a.compute_metrics(heads, examples, job.region)
    if heads.stage_b and config.threshold:
        metrics |= stage_b.compute_metrics(heads.stage_b.image_head, examples, config.threshold)
    return metrics


def _build_training_examples(views: TrainingViews, recipe: SiglipRecipe, job: TrainingJob) -> Examples:
    augmented = [(table, recipe.augmented_weight) for table in views.list_augmented()]
    tables, path = [(views.originals, 1.0), *augmented], job.work_directory / "training.npy"
    return build_examples(tables, path, job.region, recipe.stage_a.source_shares, job.held_out_groups)


def _build_held_out_examples(samples: list[Sample], job: TrainingJob, store: FeatureStore) -> Examples:
    table = store.extract_features(ORIGINAL_VIEW, list(filter(job.is_allowed, samples)), load_original)
    return build_examples([(table, 1)], job.work_directory / "held-out.npy", job.region)


def _create_history_entry(name: str, image_count: int | np.integer, losses: list[float]) -> dict[str, Any]:
    """Return one element of the "fits" list in history.json."""
    return {"name": name, "pictures": int(image_count), "loss": losses}


def _write_model(heads: Heads, config: ModelConfig, history: list[dict[str, Any]], job: TrainingJob) -> None:
    directory = job.output_directory
    export_heads(heads, directory / "heads.onnx")
    config.copy_with(labels=heads.classes, prompted=bool(heads.prompt_scale)).write_manifest(directory)
    (directory / "history.json").write_text(json.dumps({"fits": history}) + "\n", encoding="utf-8")


def _resolve_adapter(settings: TuningSettings | None, job: TrainingJob, seed: int) -> Adapter:
    """Return a newly trained adapter if `job.tune` is set, and otherwise the shipped one."""
    if not (job.tune and settings):
        adapter = read_adapter(model_folder(DEFAULT_MODEL) / ADAPTER_FILE)
        if leaked_sources := sorted(set(job.excluded_sources) & set(adapter.sources)):
            raise EcoBinError(
                f"The shipped adapter was trained on {', '.join(leaked_sources)}. "
                "To leave it out, add --tune, or use a recipe without [tuning]."
            )
        return adapter
    path = job.work_directory / f"adapter-{job.compute_cache_key(settings, seed)}.safetensors"
    if not path.exists():
        with require_train_extra("Tuning the vision encoder"):
            from ecobin.training.keras_models.tuning import train_adapter
        train_adapter(settings, job, seed).write_file(path)
    return read_adapter(path)


def _select_threshold(settings: ContaminationHeadSettings, job: TrainingJob) -> None:
    """Set the manifest's threshold to give `settings.false_positive_rate` on clean `val` recyclables.

    Product shots (subset "default") are excluded because they are too easy.
    """
    samples = [
        sample
        for sample in job.filter_usable(job.val)
        if sample.recyclable and sample.condition == "clean" and sample.subset != "default"
    ]
    if len(samples) < _MIN_THRESHOLD_SAMPLES:
        return
    samples = samples[:: 1 + len(samples) // _MAX_THRESHOLD_SAMPLES]
    sorter = Sorter(job.output_directory, job.region)
    probabilities = [
        sorter.classify(sample.path).contamination or 0
        for sample in track_progress(samples, "Selecting the threshold")
    ]
    quantile = np.quantile(probabilities, 1 - settings.false_positive_rate)
    threshold = round(float(np.clip(quantile, 0.2, 0.9)), 2)
    sorter.model.config.copy_with(threshold=threshold).write_manifest(job.output_directory)
