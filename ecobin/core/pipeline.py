"""Find the items in a photo, and run one forward pass on each."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from ecobin.catalogue import NOT_WASTE
from ecobin.core.config import DecisionConfig
from ecobin.core.decision import decide_verdict
from ecobin.core.detection import Detection
from ecobin.core.geometry import FULL_IMAGE, Box, compute_crop_box, compute_union_box
from ecobin.core.prediction import Prediction
from ecobin.core.region import Region
from ecobin.core.verdict import Verdict
from ecobin.errors import EcoBinError


class _FragmentLimits(NamedTuple):
    """The detector splits some objects, such as a bottle and its cap.

    The parts touch, and one of them has a low score or is much smaller. Two objects side by side both score
    high. docs/finder.md has the trade-off.
    """

    max_gap: float
    max_score: float
    max_area_ratio: float

    def is_fragment(self, part: Detection, whole: Detection) -> bool:
        return part.box.compute_gap(whole.box) < self.max_gap and (
            min(part.score, whole.score) < self.max_score
            or part.box.area < self.max_area_ratio * whole.box.area
        )


_SCENE_LIMITS = _FragmentLimits(0.02, 0.55, 0.25)
_PAIR_LIMITS = _FragmentLimits(0.03, 0.65, 0.5)  # a photo's only two detections are more often one object
# The detector misses objects below about 1% of the image, so it also runs on windows of these sides.
_TILE_SIDE = 0.6
_TAP_WINDOW_SIDE = 0.4
_TILES = [Box(x, y, x + _TILE_SIDE, y + _TILE_SIDE) for x in (0, 1 - _TILE_SIDE) for y in (0, 1 - _TILE_SIDE)]
_MAX_SMALL_OBJECT_AREA = 0.02
_MIN_SMALL_OBJECT_SCORE = 0.4
_WINDOW_MARGIN = 0.02  # a box nearer than this to a window's edge is cut off by it
_UNDETECTED_OBJECT_SIDE = 0.1


class InferenceBackend(Protocol):
    """Runs the networks on one photo."""

    @property
    def image_size(self) -> tuple[int, int]:
        """(width, height) in pixels."""

    def detect_objects(self, box: Box) -> Sequence[Detection]:
        """Return the detections in the crop `box`, in fractions of that crop, by descending score."""

    def predict_crop(self, box: Box) -> Prediction:
        """Run one forward pass on the crop `box`."""


@dataclass(frozen=True)
class _Object:
    detection: Detection
    prediction: Prediction
    verdict: Verdict


@dataclass(frozen=True)
class InferencePipeline:
    config: DecisionConfig
    region: Region

    def predict_objects(self, backend: InferenceBackend) -> list[Prediction]:
        """Classify each item in the photo, from left to right. A single item is classified uncropped."""
        classify = functools.cache(functools.partial(self._classify_detection, backend))
        predict_uncropped = functools.cache(functools.partial(backend.predict_crop, FULL_IMAGE))
        detections = sorted(backend.detect_objects(FULL_IMAGE), key=lambda each: -each.box.area)
        objects: list[_Object] = []
        if len(detections) == 2 and _PAIR_LIMITS.is_fragment(detections[1], detections[0]):
            whole = self._create_object(_merge_detections(*detections), predict_uncropped())
            if whole.verdict.status != "no_item" and not _is_distinct(classify(detections[1]), whole):
                return [whole.prediction]
        if len(detections) > 1:
            objects = _merge_fragments(list(map(classify, detections)))
            if len(objects) > 1:
                # The crops of a person or a room resemble items, but seldom confidently.
                if not any(each.verdict.sure or each.verdict.warning_level for each in objects) and (
                    decide_verdict(predict_uncropped(), self.config, self.region).status == "no_item"
                ):
                    return []
                objects += self._find_small_hazards(backend, objects)
                return [each.prediction for each in sorted(objects, key=lambda each: each.detection)]
            detections = [each.detection for each in objects]
        uncropped = self._create_object(
            detections[0] if detections else Detection(FULL_IMAGE, 0), predict_uncropped()
        )
        # A hazard that only the crop shows must not be lost in the full image.
        selected = max([uncropped, *objects], key=lambda each: each.verdict.warning_level)
        return [] if selected.verdict.status == "no_item" else [selected.prediction]

    def predict_object_at(self, backend: InferenceBackend, x: float, y: float) -> Prediction:
        """Classify the smallest object at the normalized point (`x`, `y`), or return "no item"."""
        if not (0 <= x <= 1 and 0 <= y <= 1):
            raise EcoBinError(f"The point ({x}, {y}) is outside the photo: give fractions from 0 to 1.")
        detections = [
            *backend.detect_objects(FULL_IMAGE),
            *_detect_in_window(backend, _create_square_at(x, y, _TAP_WINDOW_SIDE)),
        ]
        if hits := [each for each in detections if each.box.contains_point(x, y)]:
            return self._classify_detection(backend, min(hits, key=lambda each: each.box.area)).prediction
        # The classifier names some item even on a bare surface, so its label alone proves no object.
        box = _create_square_at(x, y, _UNDETECTED_OBJECT_SIDE)
        return Prediction({NOT_WASTE: 1.0}, box=box)

    def _find_small_hazards(self, backend: InferenceBackend, objects: list[_Object]) -> list[_Object]:
        """Return the hazardous objects, such as batteries, that only a tile shows among `objects`."""
        boxes, hazards = [each.detection.box for each in objects], []
        for tile in _TILES:
            for detection in _detect_in_window(backend, tile):
                box = detection.box
                if box.area > _MAX_SMALL_OBJECT_AREA or detection.score < _MIN_SMALL_OBJECT_SCORE:
                    continue
                if any(
                    box.compute_intersection_area(other) > max(box.area, other.area) / 3 for other in boxes
                ):
                    continue
                boxes.append(box)
                candidate = self._classify_detection(backend, detection)
                if candidate.verdict.sure and candidate.verdict.warning_level:
                    hazards.append(candidate)
        known_hazards = [each.detection.box for each in objects if each.verdict.warning_level == 2]
        return [each for each in hazards if all(each.detection.box.compute_gap(b) > 0 for b in known_hazards)]

    def _classify_detection(self, backend: InferenceBackend, detection: Detection) -> _Object:
        crop_box = compute_crop_box(detection.box, backend.image_size)
        prediction = backend.predict_crop(crop_box)
        contamination = prediction.contamination and replace(prediction.contamination, area=crop_box)
        return self._create_object(detection, replace(prediction, contamination=contamination))

    def _create_object(self, detection: Detection, prediction: Prediction) -> _Object:
        prediction = replace(prediction, box=detection.box)
        return _Object(detection, prediction, decide_verdict(prediction, self.config, self.region))


def _create_square_at(x: float, y: float, side: float) -> Box:
    """Return the box of `side` (a fraction of each axis) nearest to being centred on (`x`, `y`)."""
    left, top = (min(max(centre - side / 2, 0), 1 - side) for centre in (x, y))
    return Box(left, top, left + side, top + side)


def _detect_in_window(backend: InferenceBackend, window: Box) -> list[Detection]:
    """Return the objects that lie wholly in `window`, in fractions of the image."""
    return [
        Detection(box.project_from(window), score)
        for box, score in backend.detect_objects(window)
        if min(box.left, box.top, 1 - box.right, 1 - box.bottom) > _WINDOW_MARGIN
    ]


def _merge_fragments(objects: list[_Object]) -> list[_Object]:
    """Drop what is no item, and extend each box over its fragments. `objects` are by descending area."""
    merged: list[_Object] = []
    for part in (each for each in objects if each.verdict.status != "no_item"):
        for index, whole in enumerate(merged):
            if _SCENE_LIMITS.is_fragment(part.detection, whole.detection) and not _is_distinct(part, whole):
                detection = _merge_detections(whole.detection, part.detection)
                merged[index] = _Object(
                    detection, replace(whole.prediction, box=detection.box), whole.verdict
                )
                break
        else:
            merged.append(part)
    return merged


def _merge_detections(whole: Detection, part: Detection) -> Detection:
    return Detection(compute_union_box([whole.box, part.box]), whole.score)


def _is_distinct(part: _Object, whole: _Object) -> bool:
    """A part that warns of a hazard, or confidently belongs in another bin, is an item of its own."""
    return part.verdict.warning_level > whole.verdict.warning_level or (
        part.verdict.sure and part.verdict.bin != whole.verdict.bin
    )
