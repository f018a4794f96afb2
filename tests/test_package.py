import shutil
import subprocess
import sys
import zipfile

import keras_steg


def python(code, *arguments, **kwargs):
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, **kwargs
    )
    assert done.returncode == 0, done.stderr
    return done


def test_importing_is_light():
    python("import sys, keras_steg; assert not {'tensorflow', 'keras', 'numba'} & set(sys.modules)")


def test_every_public_name_resolves():
    assert all(getattr(keras_steg, name) for name in keras_steg.__all__)


SCAN = """
import sys
import keras_steg
from keras_steg.cli.main import main
assert keras_steg.__file__.startswith(sys.argv[1])
try:
    main(["scan", "--json", sys.argv[2]])
finally:
    assert not {"tensorflow", "keras"} & set(sys.modules)
"""


def test_a_wheel_scans_outside_the_checkout_quietly_and_without_tensorflow(tmp_path, examples):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        examples.parent,
        source,
        ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build"),
    )
    python("from setuptools import build_meta; build_meta.build_wheel('..')", cwd=source)
    assert (built := next(tmp_path.glob("*.whl"))).stat().st_size < 100e6
    with zipfile.ZipFile(built) as wheel:
        wheel.extractall(site)
    assert (site / "keras_steg" / "recipes" / "results" / "audio" / "larxnet.json").exists()
    done = python(SCAN, str(site), str(examples / "audio"), cwd=site)
    assert done.stdout.count('"verdict": "stego"') == 1
    assert len(done.stderr.splitlines()) == 1
