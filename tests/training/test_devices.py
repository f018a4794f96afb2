"""`train` under `MirroredStrategy`, on two logical CPU devices."""

import json
import subprocess
import sys
from pathlib import Path

from gensim.test.utils import datapath

from keras_steg import load_pretrained
from keras_steg.containers.encode import Encoding, encode
from keras_steg.stego.audio import embed_file, scheme_named

TRAIN = """
import json, sys
import numpy as np, tensorflow as tf
two = [tf.config.LogicalDeviceConfiguration()] * 2
tf.config.set_logical_device_configuration(tf.config.list_physical_devices("CPU")[0], two)
from keras_steg.cli.main import main
from keras_steg.training import trainer as train

def fit(model, *arguments, original=train.fit, **keywords):
    run = original(model, *arguments, **keywords)
    copies = [weight.value.values for weight in model.trainable_weights]
    assert all(len(pair) == 2 and np.array_equal(*pair) for pair in copies)
    print(model.optimizer.iterations.numpy())
    return run

train.fit = fit
for command in json.loads(sys.argv[1]):
    main(command.split(), standalone_mode=False)
"""


def test_both_media_learn_on_two_devices(tmp_path, music):
    for name in ("cover", "stego"):
        (tmp_path / name).mkdir()
    for seed, name in enumerate("abcde"):
        (cover := tmp_path / "cover" / f"{name}.aac").write_bytes(
            encode(music(seed, 1.2), Encoding())
        )
        embed_file(cover, tmp_path / "stego" / cover.name, scheme_named("min"), "k", rate=1)
    words = Path(datapath("lee_background.cor")).read_text().split()[:10_000]
    lines = [" ".join(words[at : at + 6 + at % 7]) for at in range(0, len(words), 13)]
    (tmp_path / "cover.txt").write_text("\n".join(lines))
    (tmp_path / "stego.txt").write_text("\n".join(f"{line} zebra" for line in lines))
    audio, text = (
        "--cover cover --stego stego --batch-size 4",
        "--cover cover.txt --stego stego.txt",
    )
    commands = [
        f"train larxnet {audio} --set stages=1 --epochs 3 --out larxnet",
        f"train carrier_net {audio} --set blocks=1 --epochs 3 --out carrier",
        f"train bilstm_sdc {text} --set embedding_width=16 --set units=8 --set filters=4 "
        "--batch-size 9 --epochs 2 --out text",
    ]
    command = [sys.executable, "-c", TRAIN, json.dumps(commands)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert done.stderr.count("training on 2 devices") == 3 and int(done.stdout.split()[-1]) > 200
    for name in ("larxnet", "carrier", "text"):
        history = json.loads((tmp_path / name / "config.json").read_bytes())["training"]["history"]
        assert history[-1]["loss"] < history[0]["loss"]
    assert history[-1]["val_accuracy"] > 0.9
    assert load_pretrained(tmp_path / "larxnet").name == "larxnet"
