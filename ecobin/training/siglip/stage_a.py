"""Stage A, item classification: zero-shot logits plus a learned linear correction for each item."""

from dataclasses import replace

import numpy as np

from ecobin.catalogue import COARSE_PATHWAYS, ITEMS, NOT_WASTE, PATHWAY_OF, THINGS
from ecobin.models.siglip.constants import HIDDEN_SIZE
from ecobin.models.siglip.prompts import load_prompts
from ecobin.rules import Region
from ecobin.training.calibration import fit_temperature
from ecobin.training.siglip.examples import Examples
from ecobin.training.siglip.heads import GatedExpert, Heads
from ecobin.training.siglip.linear import CHUNK_SIZE, LinearLayer, compute_softmax, fit_residual
from ecobin.training.siglip.prior import compute_log_prior
from ecobin.training.siglip.targets import (
    build_same_pathway_matrix,
    build_target_masks,
    get_item,
    is_bin_label,
)

_GATE_WEIGHT_DECAY = 1e-5
_GATE_MARGIN = 2  # subtracted from the logit, so that the gate is closed where it is uncertain


def initialize_heads(labels: set[str], prompt_scale: float, class_prior: float = 0) -> Heads:
    """Return zero-shot heads, whose only correction is `class_prior` times the log prior of each item.

    If `prompt_scale` is 0, the classes are `labels` and no prompts are used. Binary organic/recyclable
    `labels` use no prompts either.
    """
    if labels and labels <= COARSE_PATHWAYS.keys():
        classes, prompt_scale = tuple(COARSE_PATHWAYS), 0
    elif prompt_scale:
        prompted_items = {thing.item for thing in THINGS.values() if thing.looks_like} | {NOT_WASTE}
        classes = tuple(item for item in ITEMS if item in prompted_items)
    else:
        classes = tuple(sorted(labels - {*COARSE_PATHWAYS}))
    weight, bias = np.zeros((HIDDEN_SIZE, len(classes)), np.float32), np.zeros(len(classes), np.float32)
    if prompt_scale and class_prior:
        bias += class_prior * compute_log_prior(classes)
    return Heads(classes, prompt_scale, LinearLayer(weight, bias))


def add_classes(heads: Heads, labels: set[str], region: Region) -> Heads:
    """Add a class for each of `labels` that has none. A thing's class starts as a copy of its item's."""
    new_classes = sorted((labels & region.rules.keys()) - set(heads.classes))
    classes = (*heads.classes, *new_classes)
    copy_matrix = np.array(
        [
            [label == old or (get_item(label, region) == old and label in new_classes) for label in classes]
            for old in heads.classes
        ]
    )

    def copy_outputs(layer: LinearLayer) -> LinearLayer:
        return LinearLayer(layer.weight @ copy_matrix, layer.bias @ copy_matrix)

    expert = heads.expert and GatedExpert(
        heads.expert.gate, copy_outputs(heads.expert.layer), heads.expert.class_mask @ copy_matrix
    )
    return replace(heads, classes=classes, correction=copy_outputs(heads.correction), expert=expert)


def fit_head(
    heads: Heads, examples: Examples, region: Region, weight_decay: float, replay_count: int = 0
) -> tuple[Heads, list[float]]:
    """Return `heads` with its correction trained on `examples`, and the loss at each iteration."""
    residual, losses = _fit_class_residual(heads, examples, region, weight_decay, replay_count)
    return replace(heads, correction=heads.correction + residual), losses


def fit_expert(
    heads: Heads, examples: Examples, is_home: np.ndarray, region: Region, weight_decay: float
) -> tuple[Heads, list[float]]:
    """Return `heads` with an expert for the rows that are not `is_home`, and the loss at each iteration.

    A close fit to the public data sets costs accuracy in homes, so a gate turns the expert off there.
    """
    layer, losses = _fit_class_residual(heads, examples[~is_home], region, weight_decay)
    class_mask = np.array([PATHWAY_OF[get_item(c, region)] != "hazardous" for c in heads.classes], np.float32)
    domain_mask = np.stack([is_home, ~is_home], axis=1)
    weights = examples.item_weights / (domain_mask @ (examples.item_weights @ domain_mask))  # balanced
    gate, _ = fit_residual(
        examples.embeddings,
        np.zeros(domain_mask.shape, np.float32),
        [domain_mask],
        weights,
        _GATE_WEIGHT_DECAY,
    )
    expert = GatedExpert(
        LinearLayer(np.diff(gate.weight), np.diff(gate.bias) - _GATE_MARGIN), layer, class_mask
    )
    return replace(heads, expert=expert), losses


def _fit_class_residual(
    heads: Heads, examples: Examples, region: Region, weight_decay: float, replay_count: int = 0
) -> tuple[LinearLayer, list[float]]:
    """Return the layer to add to the logits of `heads`, and the loss at each iteration.

    The loss is the mean of an item term and a pathway term. A class with no examples counts as correct
    anywhere in the correct pathway, because labels that predate the class would teach the head to suppress
    it. The first `replay_count` examples are a replay buffer: see `fit_residual`.
    """
    item_mask, pathway_mask = build_target_masks(heads, examples, region)
    weights = examples.item_weights * item_mask.any(axis=1)
    has_item_label = (weights > 0) & ~is_bin_label(examples.items)
    item_mask = np.where(item_mask[has_item_label].any(axis=0), item_mask, pathway_mask)
    item_mask[weights == 0] = pathway_mask[weights == 0] = 1
    base_logits = compute_logits(heads, examples.embeddings, region)
    return fit_residual(
        examples.embeddings, base_logits, [item_mask, pathway_mask], weights, weight_decay, replay_count
    )


def calibrate_temperature(heads: Heads, val: Examples, region: Region) -> Heads:
    """Fit the temperature to the pathways of `val`."""
    _, pathway_mask = build_target_masks(heads, val, region)
    return replace(
        heads, temperature=fit_temperature(compute_logits(heads, val.embeddings, region), pathway_mask)
    )


def compute_metrics(heads: Heads, examples: Examples, region: Region) -> dict[str, float]:
    """Return the pathway accuracy of the labelled `examples`, and the item accuracy of those with an item."""
    item_mask, pathway_mask = build_target_masks(heads, examples, region)
    probabilities = compute_softmax(compute_logits(heads, examples.embeddings, region))
    rows, is_labelled = np.arange(len(examples)), item_mask.any(axis=1)
    same_pathway = build_same_pathway_matrix(heads.classes, region)
    in_top_pathway = same_pathway[(probabilities @ same_pathway).argmax(axis=1)]
    top_class_in_pathway = (probabilities * in_top_pathway).argmax(axis=1)
    hits = {
        "right pathway": pathway_mask[rows, top_class_in_pathway][is_labelled],
        "right item": item_mask[rows, probabilities.argmax(axis=1)][
            is_labelled & ~is_bin_label(examples.items)
        ],
    }
    return {metric: float((values > 0.5).mean()) for metric, values in hits.items() if len(values)}


def compute_logits(heads: Heads, embeddings: np.ndarray, region: Region) -> np.ndarray:
    """Return (images, classes) logits for (images, 768) `embeddings`.

    They match the exported graph's, pooled by class and before temperature scaling.
    """
    logits = heads.correction(embeddings).astype(np.float32)
    if heads.prompt_scale:
        prompts = load_prompts(heads.classes, region.custom_things)
        class_count = len(heads.classes)
        label_to_class = np.eye(class_count + 1, class_count, dtype=np.float32)[prompts.column_indices]
        for start in range(0, len(embeddings), CHUNK_SIZE):
            rows = slice(start, start + CHUNK_SIZE)
            probabilities = compute_softmax(heads.prompt_scale * embeddings[rows] @ prompts.embeddings.T)
            base_odds = probabilities.max(axis=1, keepdims=True) * (prompts.base_odds @ label_to_class)
            logits[rows] += np.log(probabilities @ label_to_class[prompts.label_indices] + base_odds + 1e-30)
    return heads.expert.correct_logits(embeddings, logits) if heads.expert else logits
