from dataclasses import replace

import pytest

from ecobin import EcoBinError
from ecobin.core.config import DecisionConfig
from ecobin.core.detection import Detection
from ecobin.core.geometry import FULL_IMAGE, Box, compute_crop_box
from ecobin.core.pipeline import InferencePipeline
from ecobin.core.prediction import Prediction
from ecobin.rules import load_region

PIPELINE = InferencePipeline(
    DecisionConfig(min_confidence=0.8, hazard_threshold=0.25), load_region("phoenix")
)
LEFT, MIDDLE, RIGHT = (Box(left, 0.4, left + 0.1, 0.5) for left in (0.1, 0.45, 0.8))
LARGE, FRAGMENT, TINY = Box(0.4, 0.3, 0.7, 0.6), Box(0.65, 0.4, 0.75, 0.5), Box(0.7, 0.7, 0.74, 0.74)
NEWSPAPER, TISSUE, BATTERY, NO_ITEM = (
    Prediction({label: 1.0}) for label in ("newspaper", "tissue", "batteries", "not_waste")
)
UNCERTAIN = Prediction({"newspaper": 0.6, "tissue": 0.4})


class FakeBackend:
    """Predicts `full_image` for the photo, and `objects[box]` for each box's crop.

    `small_objects` are detected only in a crop that contains them.
    """

    image_size = (1000, 1000)

    def __init__(self, full_image, objects, small_objects=None):
        self.objects, self.small_objects, self.pass_count = objects, small_objects or {}, 0
        self.predictions = {FULL_IMAGE: full_image} | {
            compute_crop_box(box, self.image_size): prediction
            for box, prediction in (objects | self.small_objects).items()
        }

    def detect_objects(self, window):
        if window == FULL_IMAGE:
            return [Detection(box, 0.9) for box in self.objects]
        side = window.right - window.left
        return [
            Detection(
                Box(*((edge - start) / side for edge, start in zip(box, window[:2] * 2, strict=True))), 0.9
            )
            for box in self.small_objects
        ]

    def predict_crop(self, box):
        self.pass_count += 1
        return self.predictions[
            min(self.predictions, key=lambda crop: sum(abs(a - b) for a, b in zip(crop, box, strict=True)))
        ]


def predict_boxes(box, prediction):
    backend = FakeBackend(NEWSPAPER, {LEFT: NEWSPAPER, LARGE: TISSUE, box: prediction})
    return [each.box for each in PIPELINE.predict_objects(backend)]


def test_predict_objects_classifies_one_object_uncropped_in_one_pass():
    backend = FakeBackend(NEWSPAPER, {LEFT: TISSUE})
    assert (PIPELINE.predict_objects(backend), backend.pass_count) == ([replace(NEWSPAPER, box=LEFT)], 1)


def test_predict_objects_classifies_each_crop_and_drops_non_items():
    objects = {RIGHT: BATTERY, MIDDLE: NO_ITEM, LEFT: TISSUE}
    predictions = PIPELINE.predict_objects(FakeBackend(NEWSPAPER, objects))
    assert predictions == [replace(objects[box], box=box) for box in (LEFT, RIGHT)]


@pytest.mark.parametrize("fragment", [TISSUE, UNCERTAIN])
def test_predict_objects_merges_a_small_touching_fragment(fragment):
    assert predict_boxes(FRAGMENT, fragment) == [LEFT, Box(0.4, 0.3, 0.75, 0.6)]


@pytest.mark.parametrize("neighbour", [NEWSPAPER, Prediction({"tissue": 0.85, "batteries": 0.15})])
def test_predict_objects_keeps_a_touching_object_for_another_bin_or_with_a_warning(neighbour):
    assert predict_boxes(FRAGMENT, neighbour) == [LEFT, LARGE, FRAGMENT]


def test_predict_objects_keeps_two_instances_of_similar_size():
    assert len(predict_boxes(Box(0.55, 0.3, 0.85, 0.6), TISSUE)) == 3


def test_predict_objects_classifies_a_touching_pair_as_one_object_in_two_passes():
    backend = FakeBackend(NEWSPAPER, {LARGE: TISSUE, FRAGMENT: NEWSPAPER})
    assert PIPELINE.predict_objects(backend) == [replace(NEWSPAPER, box=Box(0.4, 0.3, 0.75, 0.6))]
    assert backend.pass_count == 2


@pytest.mark.parametrize("neighbour", [BATTERY, TISSUE])
def test_predict_objects_separates_a_touching_pair_for_different_bins(neighbour):
    backend = FakeBackend(NEWSPAPER, {LARGE: NEWSPAPER, FRAGMENT: neighbour})
    assert [each.box for each in PIPELINE.predict_objects(backend)] == [LARGE, FRAGMENT]
    assert backend.pass_count == 3


def test_predict_objects_separates_a_touching_pair_of_similar_size():
    backend = FakeBackend(TISSUE, {LARGE: TISSUE, Box(0.1, 0.3, 0.4, 0.6): TISSUE})
    assert len(PIPELINE.predict_objects(backend)) == 2


def test_predict_objects_is_empty_for_no_item():
    assert PIPELINE.predict_objects(FakeBackend(NO_ITEM, {})) == []


@pytest.mark.parametrize(
    ("second", "expected_count"),
    [(UNCERTAIN, 0), (TISSUE, 2), (Prediction({"newspaper": 0.45, "tissue": 0.4, "batteries": 0.15}), 2)],
)
def test_predict_objects_drops_only_uncertain_harmless_crops_of_a_photo_with_no_item(second, expected_count):
    backend = FakeBackend(NO_ITEM, {LEFT: UNCERTAIN, RIGHT: second})
    assert len(PIPELINE.predict_objects(backend)) == expected_count


def test_predict_objects_keeps_a_hazard_that_is_less_probable_than_no_item():
    assert (
        len(PIPELINE.predict_objects(FakeBackend(Prediction({"not_waste": 0.55, "batteries": 0.45}), {})))
        == 1
    )


def test_predict_objects_keeps_a_hazard_that_only_its_crop_shows():
    backend = FakeBackend(NO_ITEM, {LEFT: BATTERY, RIGHT: NO_ITEM})
    assert PIPELINE.predict_objects(backend) == [replace(BATTERY, box=LEFT)]


@pytest.mark.parametrize(("small_object", "expected_count"), [(BATTERY, 3), (TISSUE, 2)])
def test_predict_objects_adds_only_hazards_from_tiles(small_object, expected_count):
    backend = FakeBackend(NEWSPAPER, {LEFT: NEWSPAPER, RIGHT: TISSUE}, {TINY: small_object})
    assert len(PIPELINE.predict_objects(backend)) == expected_count


def test_predict_object_at_prefers_the_tapped_object_to_a_neighbour_that_contains_the_point():
    backend = FakeBackend(NEWSPAPER, {Box(0.3, 0.3, 0.8, 0.8): NEWSPAPER}, {TINY: BATTERY})
    prediction = PIPELINE.predict_object_at(backend, 0.72, 0.72)
    assert (prediction.probabilities, prediction.box) == (BATTERY.probabilities, pytest.approx(TINY))


def test_predict_object_at_finds_no_item_on_a_bare_surface():
    prediction = PIPELINE.predict_object_at(FakeBackend(NEWSPAPER, {LEFT: NEWSPAPER}), 0.8, 0.8)
    assert prediction.probabilities == NO_ITEM.probabilities


def test_predict_object_at_rejects_a_point_outside_the_image():
    with pytest.raises(EcoBinError, match="outside the photo"):
        PIPELINE.predict_object_at(FakeBackend(NEWSPAPER, {}), 120, 40)
