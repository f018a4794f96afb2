"""The words of a plain mail, without what mail programs put around them."""

import re
from collections.abc import Iterator

from keras_steg.text.document import Block

_LINE_END = re.compile(r"\r\n?|\n")
_QUOTE_MARKS = re.compile(r"(?: {0,4}>)+ ?")
_FURNITURE = re.compile(
    # The headers of a quoted or forwarded mail, in the commonest languages of mail programs.
    r"\s*\*?(?:from|sent|to|cc|bcc|date|subject|reply-to|message-id|importance|von|gesendet|an"
    r"|betreff|de|envoy\u00e9|\u00e0|objet|para|enviado|asunto)\*? ?:\*?\s"
    r"|\s*-{2,} ?[\w ]{3,40} ?-{2,}\s*\Z|[-_=*~ ]{2,}\Z"
    r"|(?=.{0,200}\Z).*(?:[\d@>\"].*\b(?:wrote|writes|schrieb|a \u00e9crit|escribi\u00f3)\b.*"
    r"|wrote|writes) ?:\s*\Z"
    r"|On \w{3}\w*,? .{0,25}\d{4}.{0,12}\d:\d\d.{0,100}\Z",
    re.IGNORECASE,
)
_ARMOUR = re.compile(r"-----(BEGIN|END) PGP (?:SIGNATURE|PUBLIC KEY BLOCK|MESSAGE)-----")
ENCRYPTED = re.compile(r"^-----BEGIN PGP MESSAGE-----\s*$", re.MULTILINE)


def is_furniture(line: str) -> bool:
    """Whether a line is a quoted header, a rule, or says who wrote what follows."""
    return _FURNITURE.match(line) is not None


def blocks(text: str, is_flowed: bool = False, deletes_space: bool = False) -> Iterator[Block]:
    """A block for each run of lines at one depth of quotation.

    In flowed text (RFC 3676) a space at the end of a line joins it to the next.
    """
    held: list[str] = []
    first, depth, in_armour = 1, 0, False
    for number, line in enumerate(_LINE_END.split(text.rstrip("\r\n")), 1):
        marks = _QUOTE_MARKS.match(line)
        line_depth = marks[0].count(">") if marks else 0
        line = line[marks.end() :] if marks else line
        if armour := _ARMOUR.match(line):
            in_armour = armour[1] == "BEGIN"
        is_dropped = bool(armour) or in_armour or is_furniture(line)
        if is_dropped or line_depth != depth:
            yield Block("".join(held), first)
            held, depth = [], line_depth
        if is_dropped:
            continue
        first = first if held else number
        if is_flowed and not depth:
            line = line.removeprefix(" ")
        if is_flowed and line.endswith(" ") and line.strip():
            held.append(line[:-1] if deletes_space else line)
        else:
            # The spaces at the end of a quoted line are the quoting program's.
            held.append(f"{line.rstrip(' ') if depth or is_flowed else line}\n")
    yield Block("".join(held), first)
