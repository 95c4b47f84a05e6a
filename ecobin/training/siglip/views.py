"""Select and weight the original and augmented views that the heads are trained on."""

import itertools
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ecobin.catalogue import CONTAMINANTS, NOT_WASTE
from ecobin.datasets import Sample
from ecobin.photo import open_photo
from ecobin.training.siglip import augmentations
from ecobin.training.siglip.copy_paste import extract_object_mask
from ecobin.training.siglip.features import ORIGINAL_VIEW, FeatureStore, FeatureTable

BLANK_SAMPLE = Sample(Path(), "blank", items=(NOT_WASTE,), pathway="none", source="blank")

_ASSUMED_CLEAN_WEIGHT = 0.3  # a recyclable with no condition label is very likely clean
_CLASS_SIZE_SMOOTHING = 20  # added to each class size, so that a class of one or two is not overweighted
_PIZZA_BOX_CONTAMINANTS = ("grease", "condiment_residue", "food_residue")
_PIZZA_BOX_FRACTION = 0.06  # extra composites, because public data has almost no greasy pizza boxes


@dataclass(frozen=True)
class TrainingViews:
    """The features of each kind of training image."""

    originals: FeatureTable
    camera_variants: FeatureTable  # the originals with another resolution, sharpness, noise and compression
    hard_negatives: FeatureTable  # clean items that resemble contaminated ones
    composites: FeatureTable  # clean items with synthetic contamination
    blanks: FeatureTable  # frames with no object

    def list_augmented(self) -> list[FeatureTable]:
        return [self.camera_variants, self.hard_negatives, self.composites, self.blanks]

    def list_samples(self) -> list[Sample]:
        """Return the sample of each image: the originals, then those of `list_augmented`."""
        return [sample for table in (self.originals, *self.list_augmented()) for sample in table.samples]


def extract_training_views(
    samples: list[Sample], augment: bool, composite_count: int, store: FeatureStore, vary_camera: bool = True
) -> TrainingViews:
    """Extract every view of `samples`. Without `augment`, there are no camera variants or blanks.

    Backgrounds and prints are drawn from `samples` too, so an excluded source appears in no image.
    """
    backgrounds = select_backgrounds(samples)
    foods = [sample for sample in samples if sample.items == ("food_waste",) and sample.subset == "default"]
    cutouts = select_clean_cutouts(samples) if composite_count else []
    candidates = [sample for sample in cutouts if sample.items[0] in augmentations.HARD_NEGATIVE_ITEMS]
    hard_negatives = _sample_balanced(candidates, composite_count // 2, store.seed)
    composites = assign_contaminants(cutouts, composite_count, store.seed)
    blanks = [BLANK_SAMPLE] * (1 + len(samples) // 60) if augment else []
    # The view names seed the random generator: renaming one changes the trained weights.
    return TrainingViews(
        originals=store.extract_features(ORIGINAL_VIEW, samples, augmentations.load_original),
        camera_variants=store.extract_features(
            "recaptured", samples if augment and vary_camera else [], augmentations.augment_camera
        ),
        hard_negatives=store.extract_features(
            "misleading", hard_negatives, augmentations.create_hard_negative_augmentation(foods), foods
        ),
        composites=store.extract_features(
            "dirtied", composites, augmentations.create_contamination_augmentation(backgrounds), backgrounds
        ),
        blanks=store.extract_features("blank", blanks, augmentations.generate_blank),
    )


def compute_balancing_weights(samples: Sequence[Sample]) -> np.ndarray:
    """Weight each sample by the inverse square root of the size of its (source, label) class.

    This keeps large sources from dominating the loss.
    """
    class_sizes = Counter((sample.source, get_label(sample)) for sample in set(samples))
    return np.array(
        [
            (class_sizes[sample.source, get_label(sample)] + _CLASS_SIZE_SMOOTHING) ** -0.5
            for sample in samples
        ]
    )


def get_label(sample: Sample) -> tuple[str, ...]:
    """Return the most specific label of `sample`: its items, or else its bins, or else its pathways."""
    return sample.items or sample.allowed_bins or sample.allowed_pathways


def get_contamination_weight(sample: Sample) -> float:
    """Return the weight of `sample` in the contamination loss: 0 for an unlabelled non-recyclable."""
    return 1 if sample.condition else _ASSUMED_CLEAN_WEIGHT * sample.recyclable


def select_backgrounds(samples: list[Sample]) -> list[Sample]:
    return [sample for sample in samples if sample.items == (NOT_WASTE,)]


def select_clean_cutouts(samples: list[Sample]) -> list[Sample]:
    """Return the recyclables that are not labelled dirty and have a given or extractable object mask."""
    return [
        sample
        for sample in samples
        if sample.recyclable and sample.items and sample.condition != "dirty"
        if sample.mask or extract_object_mask(sample, open_photo(sample.path)) is not None
    ]


def assign_contaminants(cutouts: list[Sample], count: int, seed: int) -> list[Sample]:
    """Sample up to `count` of `cutouts`, plus extra pizza boxes, and label each with a contaminant to add."""
    pairs = list(zip(_sample_balanced(cutouts, count, seed), itertools.cycle(CONTAMINANTS)))
    pizza_boxes = [sample for sample in cutouts if sample.items == ("pizza_boxes",)]
    extra_boxes = _sample_balanced(pizza_boxes, int(len(pairs) * _PIZZA_BOX_FRACTION), seed)
    pairs += zip(extra_boxes, itertools.cycle(_PIZZA_BOX_CONTAMINANTS))
    return [
        replace(sample, condition="dirty", contaminant=contaminant, subset="synthetic")
        for sample, contaminant in pairs
    ]


def _sample_balanced(samples: list[Sample], count: int, seed: int) -> list[Sample]:
    """Draw `count` samples with replacement, weighted by inverse square-root class size to favour rare items.

    `count` is capped at `len(samples) * len(CONTAMINANTS)`.
    """
    count = min(count, len(samples) * len(CONTAMINANTS))
    if not count:
        return []
    class_sizes = Counter(sample.items for sample in samples)
    weights = [class_sizes[sample.items] ** -0.5 for sample in samples]
    return random.Random(seed).choices(samples, weights, k=count)
