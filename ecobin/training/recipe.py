"""The schema of a recipe: the TOML file that holds one model's hyperparameters.

A field's `alias` is its TOML key. Recipes are stored with trained models, so the keys must not change.
"""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    field_validator,
)

from ecobin.errors import EcoBinError
from ecobin.models.config import Probability, SplitStrategy
from ecobin.models.siglip.adapter import MergeSchedule
from ecobin.models.siglip.constants import HIDDEN_SIZE, LAYER_COUNT
from ecobin.utils.paths import RECIPES

# Keys in the recipes that are stored with earlier models. They have no effect.
_OBSOLETE_KEYS = (("stage_a", "recycling_prior"), ("decision", "second_look"))


class _StrictTable(BaseModel, extra="forbid"):
    """A TOML table in which an unknown key is an error."""


class _BaseRecipe(_StrictTable):
    seed: int = Field(42, ge=0)
    licence: str = ""  # of the weights, which follows from the training data's
    split: SplitStrategy = "grouped"  # "random" is the paper's, and lets duplicates leak into `test`


class HeadSettings(_StrictTable):
    """A linear head that adds a learned correction to the zero-shot logits."""

    prompt_scale: NonNegativeFloat  # multiplies the cosine similarity with a prompt to give a logit
    weight_decay: PositiveFloat  # L2 penalty, which keeps the head close to zero-shot


class ItemHeadSettings(HeadSettings):
    # Multiplies the log of each item's frequency in homes, which is added to its zero-shot logit.
    class_prior: NonNegativeFloat = 0
    # The fraction of the total loss that each of these sources gets. The other sources share the rest.
    source_shares: dict[str, Annotated[float, Field(gt=0, lt=1)]] = {}
    # With it, a gated expert is also trained, on the sources that `source_shares` does not name.
    expert_weight_decay: PositiveFloat | None = None

    @field_validator("source_shares")
    @classmethod
    def validate_total_share(cls, shares: dict[str, float]) -> dict[str, float]:
        if sum(shares.values()) >= 1:
            raise ValueError(f"the shares must sum to less than 1; got {sum(shares.values())}")
        return shares


class ContaminationHeadSettings(HeadSettings):
    # Synthetically contaminated images. Half as many hard negatives are generated.
    composite_count: PositiveInt = Field(alias="composites")
    composite_weight: NonNegativeFloat  # total loss weight of the composites; real dirty photos total 1
    # The fraction of clean `val` recyclables that the threshold may override.
    false_positive_rate: Probability = Field(alias="wrongly_overridden")


class DecisionSettings(_StrictTable):
    """Thresholds that are copied to the manifest. `ecobin.core.config.DecisionConfig` documents them."""

    min_confidence: Probability = Field(default=0.9, alias="sure")
    hazard_threshold: Probability = Field(default=1, alias="hazard")
    min_similarity: float = Field(default=-1, alias="least_fit")
    contamination_uncertainty_range: tuple[Probability, Probability] | None = Field(
        default=None, alias="dirt_doubt"
    )


class TuningSettings(_StrictTable):
    """The distillation of the vision encoder's LoRA adapter."""

    merging: MergeSchedule
    rank: PositiveInt
    views_per_image: PositiveInt = Field(alias="views")  # copy-paste augmentations of each photo
    composite_count: int = Field(ge=0, alias="composites")
    epochs: PositiveInt
    steps_per_epoch: PositiveInt = Field(alias="steps")
    batch_size: int = Field(ge=2, alias="batch")
    learning_rate: PositiveFloat = Field(alias="rate")
    label_weight: NonNegativeFloat  # of the supervised loss; the distillation loss has weight 1
    # The rank of the attention input's projection in each of the first layers. Later layers are full rank.
    attention_ranks: list[Annotated[int, Field(ge=1, le=HIDDEN_SIZE)]] = Field(
        [], max_length=LAYER_COUNT, alias="directions"
    )
    precision: Literal["float32", "bfloat16"] = "float32"


class SiglipRecipe(_BaseRecipe):
    architecture: Literal["siglip"]
    augmented_weight: NonNegativeFloat = 0  # loss weight of an augmented view; the original has weight 1
    tuning: TuningSettings | None = None
    shipped_adapter: bool = False  # use the shipped LoRA adapter, as a recipe with `tuning` also does
    stage_a: ItemHeadSettings
    stage_b: ContaminationHeadSettings | None = None
    decision: DecisionSettings = DecisionSettings()

    @property
    def uses_adapter(self) -> bool:
        return self.shipped_adapter or self.tuning is not None


class TwoPhaseSettings(_StrictTable):
    """The paper's two phases: train a new head on a frozen backbone, then fine-tune the top layers."""

    head_epochs: PositiveInt
    head_learning_rate: PositiveFloat = Field(1e-3, alias="head_rate")
    epochs: PositiveInt
    unfreeze_fraction: float = Field(gt=0, le=0.9, alias="unfreeze")  # of the backbone's layers, from the top
    warmup_epochs: NonNegativeFloat
    start_rate: PositiveFloat = 1e-6
    peak_rate: PositiveFloat
    end_rate: PositiveFloat
    patience: PositiveInt  # early stopping, in epochs
    label_smoothing: Probability = 0
    clipnorm: PositiveFloat | None = None
    balance_classes: bool = False
    # Fine-tune on one augmented view of each image, so that the frozen layers run only once.
    cache_activations: bool = False


class EfficientNetRecipe(_BaseRecipe):
    architecture: Literal["efficientnet"]
    input_size: int = Field(224, ge=32, alias="size")
    batch_size: PositiveInt = Field(32, alias="batch")
    threshold: Probability
    confident_fraction: Probability = Field(0.88, alias="sure_share")  # of the `val` predictions
    # Clean photos in Stage B's synthetic data set. Each yields nine images.
    source_count: PositiveInt = Field(alias="sources")
    stage_a: TwoPhaseSettings
    stage_b: TwoPhaseSettings


class GreenSortRecipe(_BaseRecipe):
    architecture: Literal["greensort"]
    pooling: Literal["average", "flatten"] = "average"
    batch_size: PositiveInt = Field(32, alias="batch")
    learning_rate: PositiveFloat = Field(1e-3, alias="rate")
    epochs: PositiveInt
    augment: bool = False  # random horizontal flips and translations


class FinderRecipe(_BaseRecipe):
    architecture: Literal["finder"]
    input_size: int = Field(320, ge=64, multiple_of=32, alias="size")
    pretrained: bool = True  # initialize the backbone with ImageNet weights
    # The number of leading backbone stages to freeze. Its batch normalization is frozen with them.
    frozen_stages: int = Field(0, ge=0, le=6, alias="frozen")
    # Polygon annotations: a path, or the name of a file beside the shipped recipes.
    annotations_file: str | None = Field(None, alias="outlines")
    real_fraction: Probability = Field(alias="real_share")  # of the scenes; the rest are copy-paste
    batch_size: PositiveInt = Field(alias="batch")
    epochs: PositiveInt
    steps_per_epoch: PositiveInt = Field(alias="steps")
    learning_rate: PositiveFloat = Field(alias="rate")
    weight_decay: NonNegativeFloat = 0.05
    workers: PositiveInt = 1  # data-loading processes, capped at the core count
    threshold: Probability  # the minimum score of a detection


Recipe = SiglipRecipe | EfficientNetRecipe | GreenSortRecipe | FinderRecipe
_RECIPE_ADAPTER: TypeAdapter[Recipe] = TypeAdapter(Annotated[Recipe, Field(discriminator="architecture")])


def find_recipe(name_or_path: str | Path) -> Path:
    """Return the path of the shipped recipe named `name_or_path`, or else `name_or_path` as a path."""
    shipped_paths = {path.stem: path for path in RECIPES.glob("*.toml")}
    return shipped_paths.get(str(name_or_path), Path(name_or_path))


def read_recipe(path: Path) -> Recipe:
    """Parse and validate the recipe at `path`. Raise `EcoBinError`, listing every invalid key."""
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        for table, key in _OBSOLETE_KEYS:
            if isinstance(tables.get(table), dict):
                tables[table].pop(key, None)
        return _RECIPE_ADAPTER.validate_python(tables)
    except OSError as error:
        raise EcoBinError(f"The recipe {path} cannot be opened: {error.strerror}.") from error
    except ValidationError as error:
        lines = [
            f"  {'.'.join(map(str, detail['loc'][1:])) or 'architecture'}: {detail['msg']}"
            for detail in error.errors()
        ]
        raise EcoBinError("\n".join([f"The recipe {path} is invalid:", *lines])) from error
    except ValueError as error:
        raise EcoBinError(f"The recipe {path} is not UTF-8 TOML: {error}") from error
