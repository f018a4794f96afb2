"""How often `scan` calls a damaged cover stego.

python -m keras_steg.recipes.measure.audio_damage CORPUS
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from keras_steg.detect.scan import Scanner

from ..pretrain.audio_corpus import DESCRIPTION, SEED, read_index
from ..provenance import RESULTS, record
from .audio_network import in_unit_test

# How many places of a 160 kB clip are overwritten with random bytes, and their size.
DAMAGE = {"none": (0, 1), "200 bytes": (200, 1), "1,500 bytes": (1500, 1), "30 sectors": (30, 512)}


def measure(corpus: Path) -> dict[str, Counter[str]]:
    rng, scanner = np.random.default_rng(SEED), Scanner()
    verdicts: dict[str, Counter[str]] = {name: Counter() for name in DAMAGE}
    with TemporaryDirectory() as directory:
        for clip in (c for c in read_index(corpus) if c.split == "test" and in_unit_test(c)):
            for name, (count, size) in DAMAGE.items():
                content = np.fromfile(corpus / clip.file, np.uint8)
                for at in rng.integers(len(content) - size, size=count):
                    content[at : at + size] = rng.integers(256, size=size)
                content.tofile(path := Path(directory, "damaged.aac"))
                verdicts[name][scanner.file(path).verdict] += 1
    return verdicts


if __name__ == "__main__":
    command = f"python -m {__spec__.name} CORPUS"
    found = measure(Path(sys.argv[1]))
    record(RESULTS / "audio" / "damage.json", found, command=command, data=DESCRIPTION, seed=SEED)
