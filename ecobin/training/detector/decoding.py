"""Decode the network's grid into detections. This is exported in the graph, so no runtime reimplements it."""

import keras
from keras import ops

from ecobin.training.detector.network import Tensor
from ecobin.training.detector.targets import compute_cell_centres

MAX_DETECTIONS = 48

_VOTING_IOU = 0.4  # box voting averages a candidate with the cells whose boxes exceed this IoU with it
_NMS_IOU = 0.5  # the weaker of two candidates is suppressed above this IoU
_NMS_CONTAINMENT = 0.8  # or above this intersection over the smaller box's area
_MIN_TAP_SCORE = 0.05  # a tap selects no candidate with a lower score


def add_decoding_layer(model: keras.Model) -> keras.Model:
    return keras.Model(model.input, keras.layers.Lambda(decode_grid)(model.output))


def decode_grid(grid: Tensor) -> dict[str, Tensor]:
    """Decode a (1, grid_size, grid_size, 5) `grid` into two outputs, in normalized image coordinates.

    `found` is (MAX_DETECTIONS, 5): left, top, right, bottom and score, which is 0 if suppressed.
    `taps` is (grid_size, grid_size, 4): the box that a tap on each cell selects.
    """
    grid_size = grid.shape[1]
    heatmap = ops.sigmoid(grid[..., 4:])
    peaks = heatmap * ops.cast(heatmap >= ops.max_pool(heatmap, 3, 1, "same"), "float32")
    scores, cell_indices = ops.top_k(ops.reshape(peaks, (-1,)), MAX_DETECTIONS)
    cell_boxes = ops.clip(ops.reshape(grid[..., :4], (-1, 4)), 0, 1)

    cell_iou, _ = _compute_overlaps(ops.take(cell_boxes, cell_indices, axis=0), cell_boxes)
    votes = ops.relu(cell_iou - _VOTING_IOU) * ops.reshape(heatmap, (1, -1))  # (MAX_DETECTIONS, grid_size**2)
    boxes = ops.matmul(votes, cell_boxes) / (ops.sum(votes, axis=1, keepdims=True) + 1e-12)

    iou, containment = _compute_overlaps(boxes, boxes)
    is_duplicate = ops.cast((iou > _NMS_IOU) | (containment > _NMS_CONTAINMENT), "float32")
    suppresses = is_duplicate * ops.transpose(ops.tri(MAX_DETECTIONS, k=-1))
    keep_mask = ops.ones(MAX_DETECTIONS)
    for _ in range(3):  # non-maximum suppression in matrix form: a suppressed candidate suppresses no other
        keep_mask = 1 - ops.max(suppresses * keep_mask[:, None], axis=0)

    centres = compute_cell_centres(grid_size).reshape(-1, 2)
    # One axis at a time: ONNX Runtime broadcasts slowly when the last dimension is short.
    in_range = [
        (boxes[:, axis : axis + 1] <= centres[:, axis]) & (boxes[:, axis + 2 : axis + 3] >= centres[:, axis])
        for axis in (0, 1)
    ]
    contains_cell = ops.cast(in_range[0] & in_range[1], "float32")
    affinity = contains_cell * ops.sqrt(ops.relu(scores - _MIN_TAP_SCORE))[:, None] * (cell_iou + 0.1)
    best_affinity, best_indices = ops.top_k(ops.transpose(affinity), 1)
    tap_boxes = ops.where(best_affinity > 0, ops.take(boxes, best_indices[:, 0], axis=0), cell_boxes)
    margin = 0.51 / grid_size  # the box must contain its whole cell, even where nothing is detected
    corners = [
        ops.minimum(tap_boxes[:, :2], centres - margin),
        ops.maximum(tap_boxes[:, 2:], centres + margin),
    ]
    return {
        "found": ops.concatenate([boxes, (scores * keep_mask)[:, None]], axis=1),
        "taps": ops.reshape(ops.clip(ops.concatenate(corners, axis=1), 0, 1), (grid_size, grid_size, 4)),
    }


def _compute_overlaps(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """Return the (m, n) IoU and intersection over the smaller area, for (m, 4) and (n, 4) boxes."""
    a, b = [first[:, edge : edge + 1] for edge in range(4)], [second[:, edge][None] for edge in range(4)]
    width, height = (
        ops.relu(ops.minimum(a[axis + 2], b[axis + 2]) - ops.maximum(a[axis], b[axis])) for axis in (0, 1)
    )
    areas = [ops.relu(box[2] - box[0]) * ops.relu(box[3] - box[1]) + 1e-9 for box in (a, b)]
    intersection = width * height
    return intersection / (areas[0] + areas[1] - intersection), intersection / ops.minimum(*areas)
