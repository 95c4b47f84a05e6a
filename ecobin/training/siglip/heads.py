"""The heads' weights as NumPy arrays, and their export to the ONNX graph that inference runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from scipy.ndimage import gaussian_filter
from scipy.special import expit, logsumexp

from ecobin.catalogue import CONTAMINANTS
from ecobin.models.onnx_builder import GraphBuilder
from ecobin.models.siglip.constants import GRID_SIZE, HIDDEN_SIZE, PATCH_COUNT
from ecobin.training.siglip.linear import LinearLayer

TOP_PATCH_COUNT = 8  # the image's patch score is the mean logit of its most contaminated patches
# Above this patch score, the patches alone mean contamination. Texture on 400 clean `val` photos reached 4.6.
_PATCH_SCORE_THRESHOLD, _PATCH_SCORE_SLOPE = 6.2, 2.0
# Stained patches are oversampled, which biases patch logits upwards. The heat map is 0.5 at this logit.
_HEATMAP_MIDPOINT, _HEATMAP_TEMPERATURE = 2.0, 2.0
_HEATMAP_BLUR_SIGMA = 0.7  # in patches; moves the peak from a stain's edge to its centre


@dataclass(frozen=True)
class ContaminationHeads:
    image_head: LinearLayer  # embedding -> contamination logit
    patch_hidden: LinearLayer  # a patch's tokens -> the patch classifier's hidden layer
    patch_output: LinearLayer  # hidden layer -> the logits of clean and of each contaminant


@dataclass(frozen=True)
class GatedExpert:
    """A further correction, which applies to the extent that a photo is unlike those from homes.

    It only moves probability among the classes in `class_mask`, so it cannot hide a hazard.
    """

    gate: LinearLayer  # embedding -> the logit of "not from a home"
    layer: LinearLayer  # embedding -> residual for each class's logit
    class_mask: np.ndarray  # (classes,): 0 for a hazardous class, and otherwise 1

    def correct_logits(self, embeddings: np.ndarray, logits: np.ndarray) -> np.ndarray:
        """Return the (images, classes) `logits` plus the residual. `_add_expert` is the ONNX equivalent."""
        residual = expit(self.gate(embeddings)) * self.layer(embeddings)
        after, before = (logsumexp(x, 1, self.class_mask, keepdims=True) for x in (logits + residual, logits))
        return logits + self.class_mask * (residual - after + before)


@dataclass(frozen=True)
class Heads:
    classes: tuple[str, ...]  # the labels that `correction` has an output for; mostly items
    prompt_scale: float  # cosine similarity with a prompt -> logit. 0 disables zero-shot prompts
    correction: LinearLayer  # embedding -> residual for each class's logit
    temperature: float = 1
    stage_b: ContaminationHeads | None = None
    expert: GatedExpert | None = None


def export_heads(heads: Heads, path: Path) -> None:
    """Write `heads` to `path` as ONNX. `ecobin.core.head_outputs` decodes the outputs."""
    graph = GraphBuilder(half_precision=True)
    embedding = graph.add_input("embedding", np.float32, [HIDDEN_SIZE])
    patches = graph.add_input("patches", np.float32, [PATCH_COUNT, 2 * HIDDEN_SIZE])
    logits = _add_linear(graph, embedding, heads.correction)
    similarity_outputs: list[str] = []
    if heads.prompt_scale:
        zero_shot_logits, *similarity_outputs = _add_zero_shot(graph, embedding, heads.prompt_scale)
        class_indices = graph.add_input("columns", np.int64, ["labels"])

        def gather_labels(class_values: object) -> str:
            return graph("Gather", graph("Pad", class_values, [0, 1]), class_indices)

        logits = graph("Add", zero_shot_logits, gather_labels(logits))
        if heads.expert:
            logits = _add_expert(graph, embedding, logits, heads.expert, gather_labels)
    stage_b_outputs = _add_stage_b(graph, embedding, patches, heads.stage_b) if heads.stage_b else ()
    scaled_logits = graph("Div", logits, heads.temperature)
    onnx.save(graph.build_model(scaled_logits, *stage_b_outputs, *similarity_outputs), path)


def _add_linear(graph: GraphBuilder, inputs: str, layer: LinearLayer) -> str:
    return graph("Add", graph("MatMul", inputs, layer.weight), layer.bias)


def _add_zero_shot(graph: GraphBuilder, embedding: str, prompt_scale: float) -> tuple[str, str]:
    """Return the outputs for each label's logit and for the maximum cosine similarity with any prompt.

    The graph inputs added here are supplied by `PromptSet.to_onnx_inputs`.
    """
    prompts = graph.add_input("prompts", np.float32, ["descriptions", HIDDEN_SIZE])
    similarities = graph("MatMul", prompts, embedding)
    max_similarity = graph("ReduceMax", similarities)
    odds = graph("Exp", graph("Mul", graph("Sub", similarities, max_similarity), float(prompt_scale)))
    base_odds = graph.add_input("floors", np.float32, ["labels"])
    label_indices = graph.add_input("owners", np.int64, ["descriptions"])
    return graph(
        "Log", graph("ScatterElements", base_odds, label_indices, odds, reduction="add")
    ), max_similarity


def _add_expert(
    graph: GraphBuilder,
    embedding: str,
    logits: str,
    expert: GatedExpert,
    gather_labels: Callable[[object], str],
) -> str:
    """Return the output for each label's logit after `expert`. `gather_labels` maps classes to labels."""
    gate = graph("Sigmoid", _add_linear(graph, embedding, expert.gate))
    residual = gather_labels(graph("Mul", gate, _add_linear(graph, embedding, expert.layer)))
    mask = gather_labels(expert.class_mask)
    masked_logits = graph("Add", logits, graph("Mul", graph("Sub", mask, 1.0), 1e4))
    after, before = (
        graph("ReduceLogSumExp", x) for x in (graph("Add", masked_logits, residual), masked_logits)
    )
    return graph("Add", logits, graph("Mul", mask, graph("Sub", residual, graph("Sub", after, before))))


def _add_stage_b(
    graph: GraphBuilder, embedding: str, patches: str, heads: ContaminationHeads
) -> tuple[str, str, str]:
    """Return the outputs for the contamination logit (1,), contaminant logits (8,) and heat map (196,)."""
    hidden = graph("Relu", _add_linear(graph, patches, heads.patch_hidden))
    logits = _add_linear(graph, hidden, heads.patch_output)
    clean, contaminants = graph.add_multi_output_node(2, "Split", logits, [1, len(CONTAMINANTS)], axis=1)
    patch_logits = graph("Reshape", graph("Sub", graph("ReduceLogSumExp", contaminants, [1]), clean), [-1])
    patch_score = graph(
        "ReduceMean", graph.add_multi_output_node(2, "TopK", patch_logits, [TOP_PATCH_COUNT])[0]
    )
    patch_evidence = graph("Mul", graph("Sub", patch_score, _PATCH_SCORE_THRESHOLD), _PATCH_SCORE_SLOPE)
    evidence = graph("Concat", _add_linear(graph, embedding, heads.image_head), patch_evidence, axis=0)
    heatmap_logits = graph("Div", graph("Sub", patch_logits, _HEATMAP_MIDPOINT), _HEATMAP_TEMPERATURE)
    # Proportional to sigmoid(heatmap_logits) ** 2.
    patch_weights = graph("Softmax", graph("Mul", graph("Softplus", graph("Neg", heatmap_logits)), -2.0))
    impulses = np.eye(PATCH_COUNT).reshape(-1, GRID_SIZE, GRID_SIZE)
    blur_matrix = gaussian_filter(impulses, _HEATMAP_BLUR_SIGMA, axes=(1, 2)).reshape(
        PATCH_COUNT, PATCH_COUNT
    )
    heatmap = graph("MatMul", heatmap_logits, blur_matrix)
    contamination_logit = graph("ReduceLogSumExp", evidence)
    return contamination_logit, graph("MatMul", patch_weights, graph("LogSoftmax", contaminants)), heatmap
