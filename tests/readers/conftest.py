"""Writers of each format, and a look at what the readers make of a file."""

import gzip
import html
import io
import json
import struct
import tarfile
import textwrap
import zipfile
import zlib
from email.message import EmailMessage
from pathlib import Path
from types import SimpleNamespace

import pytest

from keras_steg.readers.formats import opened
from keras_steg.text.sentences import split_sentences

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(members, packing=""):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode=f"w:{packing}") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def mail(body, attachments=(), sender="bob@example.org", **options):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, "al@example.org", "A header"
    message.set_content(body, **options)
    for name, content in dict(attachments).items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()


def mailbox(mails):
    return b"".join(b"From - Mon Jan  4 10:00:00 2027\n" + one + b"\n" for one in mails)


def docx(body, **others):
    xml = f'<w:document xmlns:w="{WORD}" xmlns:mc="urn:mc"><w:body>{body}</w:body></w:document>'
    return zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": xml, **others})


def word_paragraph(text):
    """In two runs that part in mid-word, as Word often saves one."""
    runs = (
        f'<w:r><w:t xml:space="preserve">{html.escape(t)}</w:t></w:r>' for t in (text[:3], text[3:])
    )
    return f"<w:p>{''.join(runs)}</w:p>"


def compound(streams):
    """A compound file of up to three streams, in sectors of 512 bytes."""
    free, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, right, child, start, size):
        encoded = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBB3I36xIQ", encoded, len(encoded), kind, 1, free, right, child, start, size
        )

    table, data, entries = [0xFFFFFFFD, end], b"", entry("Root Entry", 5, free, 1, end, 0)
    for number, (name, content) in enumerate(streams.items(), 1):
        sectors = max(8, -(-len(content) // 512))
        right = number + 1 if number < len(streams) else free
        entries += entry(name, 2, right, free, len(table), 512 * sectors)
        table += [*range(len(table) + 1, len(table) + sectors), end]
        data += content.ljust(512 * sectors, b"\0")
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    allocation = struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff")
    return header.ljust(512, b"\xff") + allocation + entries.ljust(512, b"\0") + data


def doc(text, flags=0):
    """Word 97, with the first half of the text in 8 bits and the second in 16."""
    half = len(text) // 2
    first, second = text[:half].encode("cp1252"), text[half:].encode("utf-16-le")
    block = struct.pack("<HH6xH", 0xA5EC, 0xC1, flags).ljust(1024, b"\0")
    pieces = struct.pack("<3I2xI4xI2x", 0, half, len(text), 2048 | 1 << 30, 1024 + half)
    table = struct.pack("<BI", 2, len(pieces)) + pieces
    return compound({"0Table": table, "WordDocument": block + first + second})


def pdf(pages, trailer=""):
    """A page is a list of lines, its content stream as bytes, or None for a scan."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        if page is None:
            page = b"q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"
        elif isinstance(page, list):
            shown = "".join(f"<{line.encode('cp1252').hex()}> '" for line in page)
            page = f"BT /F 9 Tf 11 TL 40 800 Td {shown} ET".encode()
        packed = zlib.compress(page).decode("latin-1")
        objects.append(f"<</Filter/FlateDecode/Length {len(packed)}>>stream\n{packed}\nendstream")
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects)} 0 R>>"
        )
    kids = " ".join(f"{number} 0 R" for number in range(5, len(objects) + 1, 2))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode("latin-1")


def whatsapp(messages, stamp="04/01/2027, 10:00 - "):
    return "".join(f"{stamp}{author}: {text}\n" for author, text in messages).encode()


def telegram(messages):
    records = [
        {"type": "message", "date": "2027-01-04T10:00:00", "from": author, "text": text}
        for author, text in messages
    ]
    return json.dumps({"name": "A group", "messages": records}).encode()


def telegram_page(messages):
    divisions = "".join(
        '<div class="message default clearfix">\n <div class="body">\n'
        f'  <div class="pull_right date details">\n10:00\n  </div>\n'
        f'  <div class="from_name">\n{author}\n  </div>\n'
        f'  <div class="text">\n{html.escape(text)}\n  </div>\n </div>\n</div>\n'
        for author, text in messages
    )
    return f'<html><body><div class="page_wrap"><div class="history">{divisions}'.encode()


def slack(messages):
    records = [
        {"type": "message", "user": who, "text": text, "ts": "1.0"} for who, text in messages
    ]
    return json.dumps(records).encode()


def table(messages):
    rows = (f'{who},"{text.replace(chr(34), 2 * chr(34))}"\n' for who, text in messages)
    return f"User,Text\n{''.join(rows)}".encode()


def cues(lines, header, comma):
    times = f"00:00:01{comma}000 --> 00:00:02{comma}000"
    blocks = (
        f"{n}\n{times}\n<i>{textwrap.fill(line, 40, break_on_hyphens=False)}</i>\n\n"
        for n, line in enumerate(lines, 1)
    )
    return f"{header}{''.join(blocks)}".encode()


def page(lines):
    paragraphs = "".join(f"  <p>\n    {html.escape(line)}\n  </p>\n" for line in lines)
    menu = "".join(f"<li><a href=#>Menu entry {n}</a></li>" for n in "abcdefgh")
    return f"<!DOCTYPE html><title>A title</title><script>go(1)</script><ul>{menu}</ul>{paragraphs}"


def spread(lines):
    return [(f"Writer {number % 3}", line) for number, line in enumerate(lines)]


def joined(lines):
    return "\n".join(lines).encode()


FORMATS = {
    "plain.eml": lambda lines: mail("\n".join(lines), cte="quoted-printable"),
    "base64.eml": lambda lines: mail("\n".join(lines), cte="base64", charset="cp1252"),
    "html.eml": lambda lines: mail(page(lines), subtype="html"),
    "quoted.eml": lambda lines: mail("On Monday, Al wrote:\n> " + "\n> ".join(lines)),
    "attached.eml": lambda lines: mail("", {"a.txt": joined(lines)}),
    "one a mail.mbox": lambda lines: mailbox(map(mail, lines)),
    "a.html": lambda lines: page(lines).encode(),
    "a.docx": lambda lines: docx("".join(map(word_paragraph, lines))),
    "a.doc": lambda lines: doc("\r".join(lines)),
    "a.rtf": lambda lines: (
        b"{\\rtf1{\\fonttbl{\\f0 Arial;}}" + "\\par ".join(lines).encode("cp1252") + b"}"
    ),
    "a.pdf": lambda lines: pdf([[*lines[:9], "1"], [*lines[9:], "2"]]),
    "a.srt": lambda lines: cues(lines, "", ","),
    "a.vtt": lambda lines: cues(lines, "WEBVTT\n\nNOTE by the editor\n\n", "."),
    "android.txt": lambda lines: whatsapp(("Al", line) for line in lines),
    "ios.txt": lambda lines: whatsapp(spread(lines), "[04.01.27, 10:00:00] "),
    "telegram.json": lambda lines: telegram(spread(lines)),
    "telegram.html": lambda lines: telegram_page(spread(lines)),
    "slack.json": lambda lines: slack(spread(lines)),
    "slack.zip": lambda lines: zipped(
        {f"general/2027-01-{n:02}.json": slack([("U1", line)]) for n, line in enumerate(lines, 1)}
    ),
    "a.csv": lambda lines: table(spread(lines)),
    "a.tar.xz": lambda lines: tarred(
        {"a.zip": zipped({"a.txt.gz": gzip.compress(joined(lines))})}, "xz"
    ),
}


@pytest.fixture(params=FORMATS)
def form(request):
    """A file's name, and what writes sentences in its format."""
    return request.param, FORMATS[request.param]


@pytest.fixture(scope="session")
def make():
    writers = (zipped, tarred, mail, mailbox, docx, word_paragraph, compound, doc, pdf, joined)
    chats = (whatsapp, telegram, telegram_page, slack, table)
    return SimpleNamespace(**{writer.__name__: writer for writer in (*writers, *chats)})


@pytest.fixture(scope="session")
def sentences(examples):
    """Up to thirty of each class."""
    return {
        verdict: split_sentences((examples / "text" / f"{name}.txt").read_text("utf-8"))[:30]
        for verdict, name in (("clean", "cover"), ("stego", "stego"))
    }


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def read(saved):
    """The blocks of each part, or its error, by its path."""

    def found(part, path):
        if part.error:
            yield path, part.error
        elif isinstance(part.content, Path):
            yield path, part.content.read_bytes()
        elif part.content:
            yield path, [block.text for block in part.content.blocks()]
        for inner in part.parts:
            yield from found(inner, f"{path}!{inner.name}".removeprefix("!"))

    def parts(name, content, **options):
        with opened(saved(name, content), **options) as file:
            return dict(found(file, ""))

    return parts
