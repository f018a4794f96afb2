"""Files and folders as documents: plain text, tables and the paper's corpora."""

from pathlib import Path

from keras_steg.errors import InputError
from keras_steg.text.files import MOST_UNREAD, TextFile, read_text
from keras_steg.text.normalise import normalise
from keras_steg.text.sentences import split_blocks, split_sentences
from keras_steg.text.tables import Table, is_table


def read_documents(path: Path, column: str | None = None) -> list[str]:
    """Return the documents of a corpus, the units that are never split between train and test.

    A document is a file of a folder (such as aclImdb), a cell of a CSV or JSON Lines `column`,
    the captions of one COCO image, or a line or paragraph of any other text file.
    """
    if path.is_dir():
        documents = [read_text(file) for file in _text_files(path)]
    elif is_table(path) or column is not None:
        documents = _cells(path, column)
    else:
        documents = split_blocks(read_text(path))
    documents = [document for document in documents if document.strip()]
    if not documents:
        raise InputError("holds no text", path)
    return documents


def read_sentences(path: Path, column: str | None = None) -> list[list[str]]:
    """Return the normalised sentences of each document of a corpus."""
    documents = (
        [plain for sentence in split_sentences(document) if (plain := normalise(sentence))]
        for document in read_documents(path, column)
    )
    return [sentences for sentences in documents if sentences]


def _cells(path: Path, column: str | None) -> list[str]:
    table = Table(TextFile(path), column)
    cells = [row.text for row in table.rows()]
    if table.unread > MOST_UNREAD:
        raise InputError(f"over a tenth cannot be read: {table.note}", path)
    if table.note:
        from keras_steg.progress import console

        console.print(f"{path}: {table.note}")
    return cells


def _text_files(folder: Path) -> list[Path]:
    # aclImdb keeps lists of addresses, urls_pos.txt and so on, beside its reviews.
    return sorted(
        file
        for file in folder.rglob("*")
        if file.name.lower().endswith((".txt", ".txt.gz"))
        and not file.name.startswith((".", "urls_", "imdbEr"))
        and file.is_file()
    )
