"""What each reader takes for the words, without any model."""

import base64
import json

import pytest

from keras_steg.errors import WrongKindError
from keras_steg.readers.formats import opened
from keras_steg.readers.part import UnopenedError, UnreadableError

LONG = "so we went down to the river and waited there for the boat until it was quite dark"
ODD = "two  spaces, a zero\u200bwidth one and a trailing one \t"


def test_every_format_gives_the_words_and_nothing_else(read, form, sentences):
    name, write = form
    lines = sentences["stego"]
    words = [
        word for texts in read(name, write(lines)).values() for word in " ".join(texts).split()
    ]
    assert sorted(words) == sorted(" ".join(lines).split())


def test_odd_characters_reach_the_checks_as_written(read, make):
    for name, content in {
        "a.eml": make.mail(ODD, cte="quoted-printable"),
        "a.html": f"<html>\n  <p>{ODD}</p>\n",
        "a.docx": make.docx(make.word_paragraph(ODD)),
        "a.txt": make.whatsapp([("Al", ODD)]),
        "a.json": make.telegram([("Al", ODD)]),
        "b.json": make.slack([("Al", ODD)]),
        "a.csv": make.table([("Al", ODD)]),
    }.items():
        assert (name, read(name, content)[""][0].removesuffix("\n")) == (name, ODD)


@pytest.mark.parametrize(
    "stamp",
    [
        "1/4/27, 9:05\u202fPM - ",
        "04.01.27, 21:05 - ",
        "04/01/2027 \u00e0 21:05 - ",
        "4/1/27, 9:05\u00a0p.\u00a0m. - ",
        "4.1.2027 klo 21.05 - ",
        "2027-01-04 21:05 - ",
        "2027/1/4 \u4e0b\u53489:05 - ",
        "2027. 1. 4. \uc624\ud6c4 9:05 - ",
        "2027\u5e741\u67084\u65e5 21:05 - ",
        "04/01/2027, 9:05 in the evening - ",
        "21:05, 04/01/2027 - ",
        "\u200f\u0664\u200f/\u0661\u200f/\u0662\u0660\u0662\u0667\u060c \u0669:05 \u0645 - ",
        "[1/4/27, 9:05:00\u202fPM] ",
        "\ufeff[04-01-2027 21:05:00] ",
        "[4/1/2570 BE, 21:05:00] ",
        "[21:05, 04/01/2027] ",
        "04.01.27 21:05:00: ",
    ],
)
def test_whatsapp_in_any_locale(read, make, stamp):
    written = {'Al "Z" Bo': f"{LONG}\nsee: {LONG}", "+44 7700 900": LONG * 2}
    found = read("chat", make.whatsapp(written.items(), stamp))
    assert found == {author: [text] for author, text in written.items()}


def test_what_whatsapp_writes_itself_is_left_out(read):
    android = [
        "Messages and calls are end-to-end encrypted.",
        'Al changed the subject from "a" to "plans: June"',
        "Al: <Medien ausgeschlossen>",
        "Al: IMG-20270104-WA0001.jpg (Datei angeh\u00e4ngt)",
        f"Al: {LONG} {LONG} <This message was edited>",
    ]
    assert read("a.txt", "".join(f"04.01.27, 21:05 - {line}\n" for line in android)) == {
        "Al": [f"{LONG} {LONG}"]
    }
    stamp = "[04.01.27, 21:05:00]"
    ios = f"{stamp} Group: \u200eAl added you\r\n"
    ios += f"\u200e{stamp} ~\u202fAl: {LONG * 2} \u200eimage omitted"
    assert read("_chat.txt", ios) == {"Al": [LONG * 2]}


def test_a_log_is_no_chat_and_a_diary_is_not_passed_over(read, saved):
    log = f"[2027-01-04 21:05:00] app.INFO: {LONG}\n" * 3
    assert read("a.log", log) == {"": [log]}
    diary = "04/01/27, 21:05 - Note: hello\n" + f"04/01/27, 21:05 - {LONG}\n" * 5
    with opened(saved("a.txt", diary)) as file:
        assert file.unread > 0.9


def test_telegram_with_spans_namesakes_and_all_chats(read):
    spans = [LONG, {"type": "bold", "text": LONG}, {"type": "link", "text": "https://example.org"}]
    messages = [
        {"type": "service", "actor": "Al", "action": "pin_message", "text": ""},
        {"type": "message", "from": "Al", "from_id": "user1", "text": spans},
        {"type": "message", "from": "Al", "from_id": "user2", "text": LONG * 3},
    ]
    export = {"about": "Telegram", "chats": {"list": [{"messages": messages}]}}
    assert read("result.json", json.dumps(export)) == {"Al": [LONG * 2], "Al (user2)": [LONG * 3]}


def test_a_cut_export_keeps_what_came_before(saved, make):
    content = make.telegram([("Al", LONG)] * 100)
    with opened(saved("a.json", content[:-40])) as file:
        assert file.parts[0].size == 99 * len(LONG) and "record 99" in file.notes[0]
    with opened(saved("a.json", content.replace(b"}", b"", 50))) as file:
        assert "not valid JSON" in file.error.cause
    with opened(saved("a.json", content[:8000] + b'"' + content[8000:])) as file:
        assert file.unread == pytest.approx(0.5, abs=0.1)


def test_a_slack_export_is_one_chat(read, make):
    joins = [{"type": "message", "subtype": "channel_join", "text": "has joined", "ts": "1"}]
    export = {
        "users.json": json.dumps([{"id": "U1", "real_name": "Al"}]),
        "channels.json": "[]",
        "a/2027-01-01.json": json.dumps(joins),
        "a/2027-01-02.json": make.slack(
            [("U1", f"<@U2>: {LONG} &amp; :smile: <https://a.b|this>")]
        ),
        "b/2027-01-02.json": make.slack([("U1", LONG)]),
    }
    assert read("a.zip", make.zipped(export)) == {"Al (U1)": [f"{LONG} & this", LONG]}


def test_html_layout_is_not_text(read):
    markup = """<html><head><style>p { x: y }</style></head><body>
      <nav><a href=a>Home</a> | <a href=b>About us</a></nav>
      <p>One <b>bo</b>ld
         word &amp; <a href=c>a link</a> <i> here</i>.   <!-- no -->
      <div hidden>Two<br>
         lines<span></span>      </div><pre>a  \n b</pre>"""
    assert read("page", markup) == {"": ["One bold word & a link here.", "Two\nlines", "a  \n b"]}
    sloppy = "<a name=top><p>One<script src=a /><iframe src=b /><p>Two</body></html><p>Three"
    assert read("sloppy.html", sloppy) == {"": ["One", "Two", "Three"]}
    assert read("deep.html", "<div>" * 5000 + LONG) == {"": [LONG]}


def test_a_page_is_read_in_the_encoding_that_it_declares(read):
    text = "\u041f\u043e\u0435\u0437\u0434 \u043e\u043f\u043e\u0437\u0434\u0430\u043b"
    for encoding in ("windows-1251", "utf-8"):
        assert read("a.htm", f"<meta charset=windows-1251>{text}".encode(encoding)) == {"": [text]}


def test_word_with_boxes_fields_notes_and_a_stowaway(read, make):
    box = make.word_paragraph("In a box")
    body = (
        "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:instrText>PAGE</w:instrText>"
        f"<w:t>Kept</w:t><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r>"
        "<w:del><w:r><w:delText>Deleted</w:delText></w:r></w:del></w:p>"
    )
    others = {"word/footnotes.xml": "<notes><p><t>A note</t></p></notes>", "word/a.txt": LONG}
    others["word/header1.xml"] = f"<header><p><t>A title</t></p><p><t>{LONG}</t></p></header>"
    assert read("a.docx", make.docx(body, **others)) == {
        "text": ["In a box", "Kept", "Deleted", "A note", LONG],
        "word/a.txt": [LONG],
    }
    linked = 'See \x13 HYPERLINK "a" \x14this\x15 page\rA cell\x07'
    assert read("a.doc", make.doc(linked)) == {"": ["See this page", "A cell"]}


def test_subtitles_run_on_to_the_end_of_the_sentence(read):
    cues = ["- JOHN: We went down", "to the river.", "[door slams]", "It was dark."]
    srt = "".join(f"1\r\n00:00:01,000 --> 00:00:02,000\r\n{cue}\r\n\r\n" for cue in cues)
    ass = "[Script Info]\n[Events]\n" + "".join(
        f"Dialogue: 0,0:00:01.00,0:00:02.00,Default,Al,0,0,0,,{{\\i1}}{cue}\n" for cue in cues
    )
    for content in (srt, ass, srt.encode("utf-16")):
        assert read("film", content) == {"": ["We went down to the river.", "It was dark."]}


def test_flowed_mail_without_quoted_headers_and_signatures(read):
    lines = [
        "From: a@example.org", "Content-Type: text/plain; format=flowed", "",
        "One line ", "in two.",
        "-----Original Message-----", "From: Al", "Sent: Monday", "> Quoted ", "> too.", "-- ",
        "-----BEGIN PGP SIGNATURE-----", "iQEz", "-----END PGP SIGNATURE-----",
    ]  # fmt: skip
    for encoding in ("utf-8-sig", "utf-16"):
        content = "\r\n".join(lines).encode(encoding)
        assert read("mail", content) == {"": ["One line in two.\n", "Quoted too.\n"]}


def test_each_body_that_differs_and_each_mail_inside_is_a_part(read, make):
    def multipart(*entities, epilogue=""):
        parts = "".join(f"--b\nContent-Type: {entity}\n" for entity in entities)
        return f"From: a\nContent-Type: multipart/mixed; boundary=b\n\n{parts}--b--\n{epilogue}"

    same = multipart("text/plain\n\nHello there", "text/html\n\n<p>Hello <b>there</b>")
    assert read("a.eml", same) == {"": ["Hello there\n"]}
    inner = make.mail("Inner", {"\u00e9.txt": b"Attached"})
    encoded = base64.encodebytes(make.mail("Encoded")).decode()
    content = multipart(
        "text/plain\n\nHello",
        "text/html\n\n<p>Other words",
        f"message/rfc822\n\n{inner.decode()}",
        f"message/rfc822\nContent-Transfer-Encoding: base64\n\n{encoded}",
    )
    assert {path: "".join(texts).strip() for path, texts in read("a.eml", content).items()} == {
        "body": "Hello",
        "body (HTML)": "Other words",
        "message 1!body": "Inner",
        "message 1!\u00e9.txt": "Attached",
        "message 2": "Encoded",
    }
    assert read("a.eml", multipart(epilogue=LONG * 9).replace("--b--", "--b\n\n--b--")) == {
        "": [LONG * 9 + "\n"]
    }


def test_from_in_a_body_starts_no_mail(read, make):
    body = "Hello\n\nFrom here it is far.\nReally.\n>From there too."
    found = read("Inbox", b"\n" + make.mailbox([make.mail(body), make.mail("Second")]))
    assert {path: "".join(texts).strip() for path, texts in found.items()} == {
        "message 1": body.replace(">", ""),
        "message 2": "Second",
    }


def test_what_cannot_be_read_is_named(read, make):
    locked = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'a' * 64}>/U<{'b' * 64}>>>/ID[<00><00>]"
    sealed = b"From: a\nContent-Type: application/pkcs7-mime\n\nMIAG"
    armour = "-----BEGIN PGP MESSAGE-----\n\nhQEM\n-----END PGP MESSAGE-----\n"
    for content, kind, cause in [
        (make.pdf([None]), UnreadableError, "PDF without text"),
        (make.pdf([[LONG]], locked), UnreadableError, "encrypted PDF"),
        (make.compound({"EncryptedPackage": b""}), UnreadableError, "encrypted Office"),
        (make.doc("Secret", flags=1 << 8), UnreadableError, "encrypted Word"),
        (sealed, UnreadableError, "encrypted"),
        (make.mail(armour), UnreadableError, "encrypted with PGP"),
        (make.compound({"Workbook": b""}), UnopenedError, "Excel 97"),
        (make.zipped({"xl/workbook.xml": ""}), UnopenedError, "Excel"),
        (b"7z\xbc\xaf\x27\x1c" + bytes(40), UnopenedError, "7-Zip"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), WrongKindError, "Portable Network"),
        (make.zipped({"a": LONG})[:-30], ValueError, "cut zip"),
        (b"%PDF-1.4 and no more", ValueError, "damaged PDF"),
    ]:
        (error,) = read("file.txt", content).values()
        assert isinstance(error, kind) and cause in error.cause


@pytest.mark.parametrize("label", [b"base64 ", b"BASE64 (a comment)", b'"base64"'])
def test_a_sloppy_encoding_header_is_understood(read, make, label):
    content = make.mail(LONG, cte="base64").replace(b"base64", label)
    assert read("a.eml", content) == {"": [f"{LONG}\n"]}


def test_a_files_sentences_are_scored_once(saved, make):
    asked = []

    def score(sentences):
        asked.extend(sentences)
        return map(len, sentences)

    with opened(saved("a.mbox", make.mailbox([make.mail("a"), make.mail("b")]))) as file:
        first, second = (part.content.memo for part in file.parts)
    assert first.scores([["a"], ["b", "c"], ["a"]], score) == [1, 2, 1]
    assert second.scores([["b", "c"], ["d"]], score) == [2, 1]
    assert asked == [["a"], ["b", "c"], ["d"]]


def test_a_damaged_page_of_a_pdf_counts_as_unread(saved, make):
    content = bytearray(make.pdf([[LONG], [LONG]]))
    content[content.index(b"stream\n") + 30] ^= 0xFF
    with opened(saved("a.pdf", bytes(content))) as file:
        assert (file.unread, file.notes) == (0.5, ("damaged streams: 1",))
