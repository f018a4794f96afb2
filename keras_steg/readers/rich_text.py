"""RTF."""

from pathlib import Path

from striprtf.striprtf import rtf_to_text

from keras_steg.readers.part import Part
from keras_steg.readers.workspace import Workspace
from keras_steg.text.document import Block
from keras_steg.text.files import read_text

MAX_BYTES = 64 << 20  # the file is parsed whole


def read(path: Path, workspace: Workspace) -> Part:
    paragraphs = rtf_to_text(read_text(path, MAX_BYTES), errors="replace").splitlines()
    numbered = enumerate(filter(str.strip, paragraphs), 1)
    blocks = (Block(text, number, is_item=True) for number, text in numbered)
    return workspace.text_part(blocks, "paragraph")
