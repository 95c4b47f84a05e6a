import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support.paths import CHECKOUT, EXAMPLES

from ecobin import EcoBinError, Sorter
from ecobin.datasets import load_samples
from ecobin.models import SHIPPED_MODELS, compute_checksum, load_model, model_folder


@pytest.mark.parametrize("model", SHIPPED_MODELS)
def test_compute_checksum_matches_shipped_results(model):
    results = json.loads((model_folder(model) / "results" / "test.json").read_bytes())
    assert compute_checksum(model) == results["checksum"]


def test_load_model_shares_instance_between_regions():
    assert Sorter(region="germany").model is Sorter().model


def test_load_model_rejects_unknown_name():
    with pytest.raises(EcoBinError, match="no model 'siglop'"):
        load_model("siglop")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "not a model folder"),
        (["manifest.json"], r"adapter\.safetensors"),
        (["manifest.json", "adapter.safetensors"], r"heads\.onnx"),
    ],
)
def test_load_model_names_missing_file(files, message, tmp_path):
    for name in files:
        shutil.copy(CHECKOUT / "models" / "siglip" / name, tmp_path)
    with pytest.raises(EcoBinError, match=message):
        load_model(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "dataset", "sample_count", "min_accuracy"),
    [
        ("siglip", "home", 257, 0.91),
        ("siglip", "corpus", 200, 0.86),  # an aerosol with an open question counts as a miss here
        ("efficientnet", "corpus", 100, 0.5),  # most of the corpus's 58 items are not among its 30
        ("greensort", "organic-recyclable", 200, 0.87),
    ],
)
def test_shipped_model_reaches_pathway_accuracy(model, dataset, sample_count, min_accuracy, shared):
    samples = [s for s in load_samples(shared / dataset) if s.split != "train" and s.allowed_pathways]
    samples = samples[:: max(1, len(samples) // sample_count)]
    verdicts = Sorter(model).classify_many(sample.path for sample in samples)
    is_correct = [v.base_pathway in s.allowed_pathways for v, s in zip(verdicts, samples, strict=True)]
    assert np.mean(is_correct) > min_accuracy


@pytest.mark.slow
def test_inference_imports_no_training_library_or_front_end():
    load_model("siglip")  # fills the cache, so that the subprocess only runs inference
    script = (
        "import sys, ecobin, ecobin.models\n"
        "for name in ecobin.models.SHIPPED_MODELS: ecobin.Sorter(name).classify(sys.argv[1])\n"
        "print({'tensorflow', 'keras', 'torch', 'streamlit', 'gradio', 'rembg', 'scipy'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, EXAMPLES / "drink_can.jpg"], text=True)
    assert output == "set()\n"
