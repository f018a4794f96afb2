from pathlib import Path

import pytest
from click.testing import CliRunner

from keras_steg.cli.main import main

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """The project's outside test material, which lies beside a developer's checkout."""
    if not (ROOT.parent / "shared" / "README.md").exists():
        pytest.skip("needs ../shared")
    return ROOT.parent / "shared"


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def cli():
    """Run `keras-steg`, and check its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
