"""Prediction and assignment. BETATURN names the command, whose output is the reference."""

import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest

import betaturn

ROOT = Path(__file__).parents[3]
PROTEIN_G = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE"
FAST = betaturn.Predictor("fast")


def test_predictions_equal_the_commands() -> None:
    command = [os.environ.get("BETATURN", "betaturn"), "predict", "-", "--model=fast", "--format=jsonl"]
    expected = json.loads(subprocess.check_output(command, input=PROTEIN_G, text=True))
    prediction = FAST.predict(f"1 {PROTEIN_G.lower()}*")
    assert prediction.probability.dtype == np.float32
    np.testing.assert_allclose(prediction.probability, expected["probability"], atol=1e-4)
    assert prediction.turns == [tuple(turn) for turn in expected["turns"]]
    assert (prediction.sequence, prediction.secondary) == (PROTEIN_G, expected["secondary"])
    assert betaturn.metrics.q_total(expected["turn"], prediction.turn) == 1


def test_many_keep_their_order_and_ids() -> None:
    named = FAST.predict_many({"g": PROTEIN_G, "short": "YNGK"})
    assert [(each.id, len(each)) for each in named] == [("g", 56), ("short", 4)]
    assert np.array_equal(FAST.predict_many(iter(["YNGK"]))[0].probability, named[1].probability)
    assert FAST.predict_many([]) == []


def test_a_profile_model_reads_its_folder() -> None:
    hsvmlr, folder = betaturn.Predictor("hsvmlr"), ROOT / "fixtures/bt426/pssm"
    (crambin,) = hsvmlr.predict_many({"1cbn": "TTCCPSIVARSNFNVCRLPGTSEAICATYTGCIIIPGATCPGDYAN"}, pssm=folder)
    assert crambin.turns is None
    assert crambin.probability[18] > hsvmlr.threshold > crambin.probability[11]
    with pytest.raises(ValueError, match="give `pssm`"):
        hsvmlr.predict(PROTEIN_G)


def test_mistakes_raise_with_their_cause() -> None:
    with pytest.raises(ValueError, match="nucleotide"):
        FAST.predict("ATGGCGTACGTTAGCATGCATGCCGATTACA" * 3)
    with pytest.raises(TypeError, match="use predict"):
        FAST.predict_many(PROTEIN_G)
    with pytest.raises(ValueError, match="no such model"):
        betaturn.Predictor("quick")
    with pytest.raises(FileNotFoundError, match=r"absent\.pdb"):
        betaturn.assign("absent.pdb")


def test_assign_finds_the_hairpins_turn() -> None:
    (chain,) = betaturn.assign(ROOT / "crates/structure/tests/hairpin.pdb")
    assert (chain.id, chain.turns, chain.numbers[4]) == ("hairpinA", [(2, "IV"), (3, "I'")], "5")
    assert np.isnan(chain.phi[0])
    assert chain.phi[4] > 0


def test_ctrl_c_from_another_thread_stops_the_work() -> None:
    def sequences():
        yield from [PROTEIN_G * 200] * 5000
        # The timer's thread can only run if the GIL is released.
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()

    # A shell's background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    finished = []
    with pytest.raises(KeyboardInterrupt):
        finished.extend(FAST.predict_many(sequences()))
    assert not finished


def total(predictor: betaturn.Predictor) -> float:
    return float(predictor.predict(PROTEIN_G).probability.sum())


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_and_pickled_predictors_work() -> None:
    expected = total(pickle.loads(pickle.dumps(FAST)))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(total, [FAST]).get(timeout=120) == expected
