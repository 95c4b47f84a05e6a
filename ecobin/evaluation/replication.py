"""The `ecobin` commands that replicate the paper. scripts/replicate_paper.py runs them."""

from pathlib import PurePath

KAGGLE_DATASET = "kaggle:alistairking/recyclable-and-household-waste-classification"
PUBLISHED_RECIPE = "efficientnet-paper"
SHIPPED_RECIPE = "efficientnet-paper-cpu"

_TEST_SET_NAME = "the paper's data set"


def list_commands(
    recipe: str, data: str, real_dirt_data: str, models_directory: PurePath, work_directory: PurePath
) -> dict[str, list[str]]:
    """Return the arguments of each `ecobin` command, by step name, in execution order.

    Args:
        recipe: The recipe of both stages.
        data: The paper's data set.
        real_dirt_data: Real photos that are labelled clean or dirty, for Table 3. "" omits that step.
        models_directory: Receives the trained model and the results, laid out as the checkout's models/.
        work_directory: Receives the checkpoints, the composites and the linear head.
    """
    model, head = models_directory / "efficientnet", work_directory / "siglip-paper"
    checkpoints, composites = work_directory / "checkpoints", work_directory / "composites"
    results = model / "results"
    test_set = [data, "--name", _TEST_SET_NAME]
    commands: dict[str, list[object]] = {
        "train": ["train", recipe, data, "--work", checkpoints, "-o", model],
        "paper": ["evaluate", *test_set, "--model", model, "--whole-photo", "--paper"],
        "dataset": ["dataset", data, "--random-split", "-o", composites],
        "composites": [
            "evaluate",
            composites,
            *("--name", "held-out composites"),
            "--originals",
            data,
            "--model",
            model,
            "--whole-photo",
            "--paper",
        ],
        "test": ["evaluate", real_dirt_data, "--model", model, "--whole-photo", "--paper"],
        "train-head": ["train", "siglip-paper", data, "-o", head],
        "siglip-head": ["evaluate", *test_set, "--model", head, "--whole-photo", "--paper"],
        "default": [
            "evaluate",
            *test_set,
            "--random-split",
            "-o",
            models_directory / "siglip/results/paper.json",
        ],
    }
    for name in ("paper", "composites", "test", "siglip-head"):
        commands[name] += ["-o", results / f"{name}.json"]
    return {name: list(map(str, command)) for name, command in commands.items() if "" not in command}
