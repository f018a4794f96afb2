"""The verdict on one document."""

from keras_steg.detect.checks import text_ranks
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.result import ScanResult
from keras_steg.detect.text_reader import Reader
from keras_steg.detect.verdict import checks_of, run_checks
from keras_steg.text.document import Document

DEFAULT_MODEL = "text_encoder"
CHECKS = checks_of("text")


def judge(
    document: Document,
    folder: ModelFolder,
    false_alarm_rate: float,
    reader: Reader | str | None = None,
) -> ScanResult:
    """`reader` replaces the rank check's default."""
    checks = [text_ranks.reading_with(reader) if c is text_ranks.CHECK else c for c in CHECKS]
    return run_checks(checks, document, folder, false_alarm_rate)
