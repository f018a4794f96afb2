"""SubRip, WebVTT, SubStation Alpha and TTML subtitles."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from keras_steg.errors import InputError
from keras_steg.readers import plain
from keras_steg.readers.part import Part
from keras_steg.readers.workspace import Workspace
from keras_steg.text.document import Block
from keras_steg.text.files import TextFile

MAX_BYTES = 16 << 20  # the file is parsed whole
MAX_CUE_CHARACTERS = 20_000  # the library takes quadratic time over a cue

_FORMATS = {
    "vtt": re.compile(r"\s*WEBVTT"),
    "srt": re.compile(r"\s*(?:\d+\s+)?\d+:\d\d:\d\d[,.]\d+ *-+> *\d"),
    "ass": re.compile(r"\s*\[Script Info\]", re.IGNORECASE),
    "ttml": re.compile(r"\s*<.{0,2000}?http://www\.w3\.org/ns/ttml", re.DOTALL),
}
_CUE_TIMES = re.compile(r"^.*\d:\d\d[,.]\d+ *-+>", re.MULTILINE)
_WORD_TIME = re.compile(r"<[\d:.]+>")
# A speaker's dash or name, and the sounds that subtitles for the deaf describe.
_NOT_SPEECH = re.compile(r"^(?:- ?|>> ?)?(?:[A-Z][A-Z .'-]{1,30}: )?|\[[^\[\]]*\] ?| ?\u266a ?")
_ENDS = tuple('.!?\u2026"\u201d')


def format_in(head: str) -> str | None:
    return next((name for name, start in _FORMATS.items() if start.match(head)), None)


def read(path: Path, workspace: Workspace) -> Part:
    import pysubs2

    file = TextFile(path, MAX_BYTES)
    text = file.read().replace("\r\n", "\n").replace("\r", "\n")
    if (form := format_in(text)) == "vtt":
        text = _cues_alone(text)
    pieces = text.split("\n" if form == "ass" else "</" if form == "ttml" else "->")
    if max(map(len, pieces)) > MAX_CUE_CHARACTERS:
        raise InputError(f"is a subtitle file with over {MAX_CUE_CHARACTERS:,} characters in a cue")
    try:
        events = pysubs2.SSAFile.from_string(text, form).get_text_events()
    except (pysubs2.Pysubs2Error, ValueError, SyntaxError) as error:
        raise InputError(f"is a damaged subtitle file ({error})") from error
    part = workspace.text_part(_sentences([event.plaintext for event in events]), "cue")
    return plain.with_stray_bytes(part, file)


def _cues_alone(vtt: str) -> str:
    """Without WebVTT's notes, styles and cue names, which the library takes for speech."""
    cues = (
        block[times.start() :] for block in vtt.split("\n\n") if (times := _CUE_TIMES.search(block))
    )
    return _WORD_TIME.sub("", "\n\n".join(cues))


def _sentences(cues: list[str]) -> Iterator[Block]:
    """Where the cues have punctuation, a sentence runs on until it comes."""
    is_punctuated = 5 * sum(cue.rstrip().endswith(_ENDS) for cue in cues) >= len(cues)
    held: list[str] = []
    first, previous = 1, ""
    for number, cue in enumerate(cues, 1):
        first = first if held else number
        for line in cue.splitlines():
            speech = _NOT_SPEECH.sub("", html.unescape(line))
            if speech.strip() and speech != previous:  # rolling captions show each line twice
                held.append(previous := speech)
        if held and (not is_punctuated or held[-1].rstrip().endswith(_ENDS)):
            yield Block(" ".join(map(str.strip, held)), first, is_item=True)
            held = []
    yield Block(" ".join(map(str.strip, held)), first, is_item=True)
