"""Reading the model folders of earlier releases. No other code knows of them.

The values here are history, so they are spelt out and not taken from today's constants.
"""

from typing import Any

FORMAT_VERSION = 2


def upgraded(config: dict[str, Any]) -> dict[str, Any]:
    """A folder's `config.json` as this release would have written it. The file stays as it is."""
    return _from_version_1(config) if int(config["format_version"]) == 1 else config


def _from_version_1(config: dict[str, Any]) -> dict[str, Any]:
    """Releases 0.1.0 and 0.2.0, which left the precision and CarrierNet's layout to the code."""
    config = config | {"format_version": 2}
    architecture, has_scales = config.get("architecture"), config.pop("census_scales", False)
    if architecture == "text_encoder" or has_scales:
        config["precision"] = "int8"
    else:
        config["precision"] = "float16" if config.get("kind") == "text" else "float32"
    if architecture == "carrier_net" and isinstance(arguments := config.get("arguments"), dict):
        config["arguments"] = arguments | {"schemes": ["min", "sign", "hcm", "escape", "adaptive"]}
        config["rate_ratios"] = {"hcm": [23, 26]} if has_scales else {}
    return config
