"""Replicate the paper from its Kaggle data set: train both stages, and measure every figure.

    python scripts/replicate_paper.py -o replication

It needs the `train` extra. A second run skips the steps that have finished. docs/paper.md lists them.
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

from ecobin.evaluation.replication import KAGGLE_DATASET, PUBLISHED_RECIPE, SHIPPED_RECIPE, list_commands
from ecobin.models.config import MANIFEST_FILE


def is_finished(command: list[str]) -> bool:
    """Return whether the file that `command` writes last exists."""
    output_path = Path(command[command.index("-o") + 1])
    last_file = {"train": MANIFEST_FILE, "dataset": "manifest.csv"}.get(command[0], "")
    return (output_path / last_file).is_file()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="?", default=KAGGLE_DATASET, help="default: download it from Kaggle")
    parser.add_argument("--real-dirt", default="", metavar="DATA", help="clean and dirty photos, for Table 3")
    parser.add_argument("--recipe", default=PUBLISHED_RECIPE, help=f"{SHIPPED_RECIPE} is shorter")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--dry-run", action="store_true", help="only print the commands")
    options = parser.parse_args()
    commands = list_commands(
        options.recipe, options.data, options.real_dirt, options.out / "models", options.out / "work"
    )
    for command in commands.values():
        is_skipped = is_finished(command)
        print(shlex.join(["ecobin", *command]) + "  # finished" * is_skipped, flush=True)
        if not (is_skipped or options.dry_run):
            Path(command[command.index("-o") + 1]).parent.mkdir(parents=True, exist_ok=True)
            if status := subprocess.call([sys.executable, "-m", "ecobin", *command]):
                sys.exit(status)


if __name__ == "__main__":
    main()
