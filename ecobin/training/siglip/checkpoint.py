"""The file that later training starts from: a model's heads, a replay buffer and held-out examples."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from ecobin.training.siglip.examples import Examples
from ecobin.training.siglip.heads import ContaminationHeads, GatedExpert, Heads
from ecobin.training.siglip.linear import LinearLayer
from ecobin.utils.atomic import write_atomically

CHECKPOINT_FILE = "checkpoint.safetensors"

_MAX_REPLAY_EXAMPLES = 3000  # 768 bytes each
_MAX_HELD_OUT_EXAMPLES = 1200
# Field name -> stored tensor name. Existing checkpoints depend on the stored names.
_STAGE_B_TENSORS = {"image_head": "dirt", "patch_hidden": "hidden", "patch_output": "stains"}
_LAYER_TENSORS = {"weight": "matrix", "bias": "bias"}
_EXAMPLE_TENSORS = {
    "item_weights": "item_weights",
    "is_dirty": "dirty",
    "contamination_weights": "dirt_weights",
    "is_synthetic": "synthetic",
}


@dataclass(frozen=True)
class Checkpoint:
    heads: Heads
    replay_buffer: Examples  # fine-tuning preserves the heads' predictions on these
    held_out: Examples  # never trained on; they measure forgetting
    homes: Examples  # the training photos from homes, which measure forgetting where it matters most


def write_checkpoint(checkpoint: Checkpoint, path: Path, seed: int) -> None:
    """Write `checkpoint` to `path`, subsampling its examples with `seed` and quantizing them to int8."""
    heads, rng = checkpoint.heads, np.random.default_rng(seed)
    layers = {"correction": heads.correction}
    if heads.expert:
        layers |= {"gate": heads.expert.gate, "expert": heads.expert.layer}
    if heads.stage_b:
        layers |= {prefix: getattr(heads.stage_b, field) for field, prefix in _STAGE_B_TENSORS.items()}
    tensors = {
        f"{prefix}.{name}": np.ascontiguousarray(getattr(layer, field), np.float32)
        for prefix, layer in layers.items()
        for field, name in _LAYER_TENSORS.items()
    }
    if heads.expert:
        tensors["expert.mask"] = heads.expert.class_mask
    metadata = {
        "columns": heads.classes,
        "prompt_scale": heads.prompt_scale,
        "temperature": heads.temperature,
    }
    for prefix, examples, max_count in (
        ("rehearsal", checkpoint.replay_buffer, _MAX_REPLAY_EXAMPLES),
        ("held_out", checkpoint.held_out, _MAX_HELD_OUT_EXAMPLES),
        ("homes", checkpoint.homes, _MAX_HELD_OUT_EXAMPLES),
    ):
        subset = examples[np.sort(rng.permutation(len(examples))[:max_count])]
        # The scales are not stored: embeddings are unit vectors, so reading renormalizes them.
        scales = np.abs(subset.embeddings).max(axis=1, keepdims=True)
        tensors[f"{prefix}.embeddings"] = np.round(127 * subset.embeddings / scales).astype(np.int8)
        tensors |= {f"{prefix}.{name}": getattr(subset, field) for field, name in _EXAMPLE_TENSORS.items()}
        metadata[prefix] = subset.items.tolist()
    write_atomically(path, save(tensors, {"notes": json.dumps(metadata)}))


def read_checkpoint(path: Path) -> Checkpoint:
    with safe_open(path, "numpy") as file:
        metadata = json.loads(file.metadata()["notes"])
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118

    def read_layer(prefix: str) -> LinearLayer:
        return LinearLayer(**{field: tensors[f"{prefix}.{name}"] for field, name in _LAYER_TENSORS.items()})

    def read_examples(prefix: str) -> Examples:
        if prefix not in metadata:  # a checkpoint from before 0.5.0 has no home photos
            return read_examples("held_out")[np.arange(0)]
        embeddings = tensors[f"{prefix}.embeddings"].astype(np.float32)
        embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
        arrays = {field: tensors[f"{prefix}.{name}"] for field, name in _EXAMPLE_TENSORS.items()}
        return Examples(embeddings, np.array(metadata[prefix], str), **arrays)

    stage_b = None
    if "dirt.matrix" in tensors:
        stage_b = ContaminationHeads(
            **{field: read_layer(prefix) for field, prefix in _STAGE_B_TENSORS.items()}
        )
    expert = None
    if "expert.mask" in tensors:
        expert = GatedExpert(read_layer("gate"), read_layer("expert"), tensors["expert.mask"])
    heads = Heads(
        classes=tuple(metadata["columns"]),
        prompt_scale=metadata["prompt_scale"],
        correction=read_layer("correction"),
        temperature=metadata["temperature"],
        stage_b=stage_b,
        expert=expert,
    )
    return Checkpoint(heads, read_examples("rehearsal"), read_examples("held_out"), read_examples("homes"))
