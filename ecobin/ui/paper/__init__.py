"""The Paper screen: the paper's figures and tables, published beside reproduced. It runs no model."""

from ecobin.evaluation import published, reproduction
from ecobin.evaluation.replication import SHIPPED_RECIPE
from ecobin.ui.paper.components import render_command, render_figure_heading
from ecobin.ui.paper.design import build_design_blocks
from ecobin.ui.paper.experiments import build_experiment_blocks
from ecobin.ui.results.blocks import Blocks
from ecobin.ui.results.components import build_table_blocks, render_paragraph
from ecobin.ui.results.dashboard_state import DashboardState

TITLE = "Reproducing the paper"


def build_screen(state: DashboardState) -> Blocks:
    runs = reproduction.load_saved_runs()
    yield render_paragraph(f"EcoBin implements {published.PAPER_CITATION}.", "lead")
    yield render_paragraph(
        f"Its second source: {published.GREENSORT_CITATION}. Each figure and table has the paper's own "
        "number, and is drawn from the saved results of the command beside it. DATA is Alistair King's "
        "Recyclable and Household Waste Classification data set. This downloads it from Kaggle, and runs "
        "the whole replication:",
        "note",
    )
    yield render_paragraph(
        f"python scripts/replicate_paper.py --recipe {SHIPPED_RECIPE} -o replication", "code"
    )
    yield render_paragraph(
        "That recipe is compressed for a CPU: it fine-tunes for fewer epochs than the paper, on one "
        "augmented view of each photo. The model's card lists every departure.",
        "note",
    )
    if runs.paper is None:
        yield render_paragraph(
            "The paper's design has not been trained and measured on the paper's own split here. Where a "
            "figure is not reproduced, only the published side is shown.",
            "info",
        )
    yield render_figure_heading(
        "Accuracy on the paper's test split",
        "The paper splits its 15,000 files at random, and many are duplicates, so some test files have a "
        "byte-identical copy in training. Each figure is given both ways. The default model is scored as the "
        "apps serve it, taking aerosols as empty; the others by their likeliest class.",
    )
    yield from build_table_blocks(reproduction.build_model_table(runs), "paper-models")
    yield render_command("train-head", "siglip-head", "default")
    yield from build_design_blocks(state, runs)
    yield from build_experiment_blocks(state, runs)
