"""The elements that each of the Paper screen's figures shares."""

import shlex
from pathlib import PurePosixPath

from ecobin.evaluation.replication import SHIPPED_RECIPE, list_commands
from ecobin.evaluation.reproduction import NOT_REPRODUCED
from ecobin.ui.rendering import render_template
from ecobin.ui.results.blocks import Html
from ecobin.ui.results.components import render_paragraph

_COMMANDS = {
    name: "ecobin " + " ".join(f'"{word}"' if shlex.quote(word) != word else word for word in arguments)
    for name, arguments in list_commands(
        SHIPPED_RECIPE, "DATA", "REAL_PHOTOS", PurePosixPath("models"), PurePosixPath("work")
    ).items()
} | {"assets": "python scripts/build_paper_assets.py"}


def render_figure_heading(title: str, explanation: str) -> Html:
    return Html(render_template("paper/heading.html", title=title, explanation=explanation))


def render_command(*step_names: str) -> Html:
    """Render the commands of `step_names`, which are the keys of `list_commands`, or "assets"."""
    return render_paragraph("\n".join(_COMMANDS[name] for name in step_names), "code")


def render_not_reproduced() -> Html:
    return render_paragraph(f"{NOT_REPRODUCED}: there are no saved results for this.", "info")
