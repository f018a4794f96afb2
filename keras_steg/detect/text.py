"""The verdict on one document."""

from keras_steg.detect.checks import text_characters, text_network, text_passages
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.result import ScanResult
from keras_steg.detect.verdict import run_checks
from keras_steg.text.document import Document

DEFAULT_MODEL = "text_encoder"
CHECKS = [
    text_network.CHECK,
    text_passages.CHECK,
    text_characters.CHECK,
]


def judge(document: Document, folder: ModelFolder, false_alarm_rate: float) -> ScanResult:
    return run_checks(CHECKS, document, folder, false_alarm_rate)
