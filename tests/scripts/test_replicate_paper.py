import importlib
import runpy
import sys
from argparse import ArgumentParser
from pathlib import Path

import pytest
from support.paths import CHECKOUT

from ecobin.evaluation.replication import SHIPPED_RECIPE, list_commands

COMMANDS = list_commands(SHIPPED_RECIPE, "data", "real", Path("models"), Path("work"))


@pytest.mark.parametrize("step", COMMANDS)
def test_replication_command_parses(step):
    name, *arguments = COMMANDS[step]
    importlib.import_module(f"ecobin.cli.{name}").add_arguments(parser := ArgumentParser())
    assert parser.parse_known_args(arguments)[1] == []


def test_replicate_paper_resumes_after_finished_steps(tmp_path, monkeypatch):
    (model_directory := tmp_path / "models" / "efficientnet").mkdir(parents=True)
    (model_directory / "manifest.json").touch()
    executed = []
    monkeypatch.setattr("subprocess.call", lambda command: executed.append(command[3]))
    monkeypatch.setattr(sys, "argv", ["replicate_paper.py", "-o", str(tmp_path)])
    runpy.run_path(str(CHECKOUT / "scripts" / "replicate_paper.py"), run_name="__main__")
    assert executed == ["evaluate", "dataset", "evaluate", "train", "evaluate", "evaluate"]
