"""Turn a trained network and its evidence into a model folder, with calibrated thresholds.

python -m keras_steg.recipes.pretrain.audio_ship larxnet|carrier_net CORPUS WORK FOLDER
"""

import shutil
import sys
from pathlib import Path

import keras

from keras_steg.detect.folder import write_config
from keras_steg.features.grid import SCHEMES
from keras_steg.training import carrier
from keras_steg.training.audio_folder import calibrate, write_model

from ..provenance import RESULTS
from .audio_corpus import SEED, read_index
from .audio_evidence import Table, read_evidence, trained
from .audio_train import ARGUMENTS

VERSION = "2"
HEAD_STEPS = 10_000


def stretches(evidence: Table, files: set[str]) -> list[carrier.Stretch]:
    found = []
    for (file, condition), stego in evidence.items():
        if file in files and condition != "cover" and (file, "cover") in evidence:
            scheme, rate = condition.split()
            target = carrier.head_target(scheme, float(rate))
            found.append(carrier.Stretch(evidence[file, "cover"], stego, target))
    return found


def ship(architecture: str, corpus: Path, work: Path, folder: Path) -> None:
    keras.utils.set_random_seed(SEED)
    model, evidence = trained(architecture, work), read_evidence(work, architecture)
    files = {
        split: {clip.file for clip in read_index(corpus) if clip.split == split}
        for split in ("train", "calibration")
    }
    if architecture == "carrier_net":
        carrier.tune_head(model, stretches(evidence, files["train"]), HEAD_STEPS, SEED)
    folder.mkdir(parents=True, exist_ok=True)
    config, scorer = write_model(model, folder, SCHEMES)
    covers = (
        e for (file, how), e in evidence.items() if how == "cover" and file in files["calibration"]
    )
    write_config(
        folder,
        name=architecture,
        version=VERSION,
        kind="audio",
        architecture=architecture,
        arguments=ARGUMENTS[architecture],
        **config,
        thresholds=calibrate(scorer, covers).to_json(),
    )
    shutil.copyfile(
        work / architecture / "training.json", RESULTS / "audio" / f"{architecture}_training.json"
    )


if __name__ == "__main__":
    ship(sys.argv[1], *map(Path, sys.argv[2:5]))
