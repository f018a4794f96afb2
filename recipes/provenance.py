"""Results as JSON, each with what it takes to measure it again."""

import platform
import re
import sys
from datetime import date
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from keras_steg.files import write_json
from keras_steg.parallel import CORES

RESULTS = Path(__file__).parent / "results"
PACKAGES = ("keras", "tensorflow", "jax", "numpy", "numba", "av", "ai-edge-litert")


def hardware() -> str:
    """The processor, and the accelerator if Keras has been running on one."""
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    described = f"{name[1] if name else platform.machine()}, {CORES} cores"
    if "keras" in sys.modules:
        from keras_steg.layers.device import has_gpu

        if has_gpu():
            jax = sys.modules["keras"].backend.backend() == "jax"
            return f"{sys.modules['jax'].devices()[0].device_kind if jax else 'GPU'}; {described}"
    return described


def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in PACKAGES:
        try:
            found[package] = version(package)
        except PackageNotFoundError:
            continue
    return found


def provenance(command: str, data: str, seed: int) -> dict[str, Any]:
    """`command` and `data` must name no local path."""
    described = {"command": command, "data": data, "seed": seed, "hardware": hardware()}
    return described | {"software": _versions(), "date": date.today().isoformat()}


def record(path: Path, result: Any, *, command: str, data: str, seed: int) -> None:
    """Write `result` with its provenance."""
    write_json(path, provenance(command, data, seed) | {"result": result})
