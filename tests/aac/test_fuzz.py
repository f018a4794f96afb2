import subprocess
import sys
from pathlib import Path


def test_findings_and_mutated_files_stay_in_bounds_and_read_back():
    script = Path(__file__).with_name("fuzz.py")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) == 4000 + len(list(script.parent.glob("findings/*")))
