from dataclasses import replace

import numpy as np
import pytest

from ecobin.catalogue import PATHWAY_OF
from ecobin.rules import DEFAULT_REGION, load_region
from ecobin.training.siglip.checkpoint import CHECKPOINT_FILE, read_checkpoint
from ecobin.training.siglip.examples import Examples
from ecobin.training.siglip.linear import compute_softmax
from ecobin.training.siglip.stage_a import add_classes, compute_logits, fit_expert, fit_head, initialize_heads
from ecobin.utils.paths import MODELS


def test_fit_head_on_replay_buffer_alone_keeps_weights():
    checkpoint = read_checkpoint(MODELS / "siglip" / CHECKPOINT_FILE)
    examples = checkpoint.replay_buffer
    heads, _ = fit_head(
        checkpoint.heads, examples, load_region(DEFAULT_REGION), 1e-5, replay_count=len(examples)
    )
    assert abs(heads.correction.weight - checkpoint.heads.correction.weight).max() == pytest.approx(
        0, abs=1e-3
    )


def test_fit_expert_corrects_other_photos_and_leaves_home_photos():
    """Dimension 0 of the embeddings encodes the domain, and dimension 1 the label."""
    region, labels = load_region(DEFAULT_REGION), ("newspaper", "shoes")
    is_home, label_indices = np.repeat([True, False], 20), np.tile([0, 1], 20)
    embeddings = np.zeros((40, 768), np.float32)
    embeddings[:, :2] = np.stack([is_home, label_indices], axis=1) - 0.5
    ones, zeros = np.ones(40), np.zeros(40, bool)
    examples = Examples(embeddings, np.take(labels, label_indices), ones, zeros, ones, zeros)
    heads, _ = fit_expert(initialize_heads(set(labels), 0), examples, is_home, region, 1e-4)
    logits = compute_logits(heads, embeddings, region)
    assert (logits.argmax(axis=1) == label_indices)[~is_home].all()
    assert abs(logits[is_home]).max() < 0.01 * np.ptp(logits[~is_home], axis=1).min()


def test_add_classes_copies_the_expert_output_of_the_item():
    heads, region = read_checkpoint(MODELS / "siglip" / CHECKPOINT_FILE).heads, load_region(DEFAULT_REGION)
    weight = add_classes(heads, {"tissue"}, region).expert.layer.weight
    np.testing.assert_array_equal(weight[:, -1], weight[:, heads.classes.index(region.item_of("tissue"))])


def test_shipped_expert_keeps_the_probability_of_each_hazard():
    checkpoint, region = read_checkpoint(MODELS / "siglip" / CHECKPOINT_FILE), load_region(DEFAULT_REGION)
    with_expert, without_expert = (
        compute_softmax(compute_logits(heads, checkpoint.held_out.embeddings, region))
        for heads in (checkpoint.heads, replace(checkpoint.heads, expert=None))
    )
    is_hazardous = np.array([PATHWAY_OF[label] == "hazardous" for label in checkpoint.heads.classes])
    np.testing.assert_allclose(with_expert[:, is_hazardous], without_expert[:, is_hazardous], atol=1e-4)
    assert abs(with_expert - without_expert).max() > 0.1
