import pytest

from hydrobeam.cli import main
from tests.building import build_arguments
from tests.model.making import scores_of


@pytest.fixture
def loopback_only():
    """Lifted here: the pretrained weights come from Hugging Face."""


@pytest.mark.reference
def test_the_default_model_beats_the_sample_rate_on_unheard_tapes(reference_data, tmp_path):
    quick = ["splice.max_per_recording=1", "augment.colours=[]"]
    assert main(build_arguments(reference_data / "watkins", tmp_path / "d", *quick)) == 0
    recording = scores_of("crossval", tmp_path / "d", "--folds=3")["recording"]
    assert recording["macro_f1"] > recording["baselines"]["sample_rate_only"]["macro_f1"] + 0.15
