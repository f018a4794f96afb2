"""Packaging. `recipes` and `pretrained` go into the wheel under `keras_steg`."""

from pathlib import Path

from setuptools import find_packages, setup

VECTORS = ["gensim>=4.4"]
TEST = ["pytest>=8", "pytest-xdist>=3.6", *VECTORS]

setup(
    name="keras-steg",
    version="0.3.0",
    description="Finds messages hidden in AAC audio and in generated text",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.11",
    packages=[
        *find_packages(include=["keras_steg", "keras_steg.*"]),
        "keras_steg.pretrained",
        "keras_steg.recipes",
        *(f"keras_steg.recipes.{name}" for name in find_packages("recipes")),
    ],
    package_dir={"keras_steg.recipes": "recipes", "keras_steg.pretrained": "pretrained"},
    package_data={
        "keras_steg": ["py.typed", "**/*.pyi", "**/*.json", "**/*.txt", "**/*.html"],
        "keras_steg.pretrained": ["*/*"],
        "keras_steg.recipes": ["**/*.json", "**/*.txt"],
    },
    install_requires=[
        "ai-edge-litert>=2.1",
        "av>=18,<20",
        "click>=8.2",
        "confusable-homoglyphs>=3.3",
        "filelock>=3.16",
        "flatbuffers>=24.3",
        "huggingface-hub>=1.2",
        "ijson>=3.3",
        "jinja2>=3.1",
        "keras>=3.15.1",
        "lazy-loader>=0.4",
        "lxml>=6",
        "matplotlib>=3.8",
        "ml-dtypes>=0.5",
        "numba>=0.61",
        "numpy>=2",
        "olefile>=0.47",
        "puremagic>=1.28",
        "pypdfium2>=5",
        "pysubs2>=1.8",
        "regex>=2024.11",
        "rich>=13",
        "safetensors>=0.5",
        "scikit-learn>=1.6",
        "striprtf>=0.0.28",
        "tensorflow>=2.20",
        "tokenizers>=1",
    ],
    extras_require={
        "dask": ["distributed>=2025.1"],
        "dev": ["distributed>=2025.1", "mypy", "ruff", *TEST],
        "hub": ["keras==3.15.1", "keras-hub==0.32.0"],
        "test": TEST,
        "vectors": VECTORS,
    },
    entry_points={"console_scripts": ["keras-steg = keras_steg.cli.main:main"]},
)
