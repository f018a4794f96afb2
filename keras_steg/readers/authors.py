"""Messages or rows, sorted into a part for each writer."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

from keras_steg.readers.part import Part
from keras_steg.readers.workspace import Workspace
from keras_steg.text.document import Block
from keras_steg.text.tables import Row

# In characters. Below the first, a writer cannot be judged alone. Writers below the second are
# also judged together, so that a text is still found when it is spread over several of them.
OWN_PART, POOLED = 100, 4_000
_NO_NAME = "(no name)"


def by_author(rows: Iterable[Row], unit: str, workspace: Workspace) -> Part:
    places: dict[str | None, array[int]] = defaultdict(lambda: array("q"))
    sizes: Counter[str | None] = Counter()
    for row in rows:
        if row.text.strip():
            places[row.author].append(workspace.keep(Block(row.text, row.number, is_item=True)))
            sizes[row.author] += len(row.text)

    def together(name: str, authors: list[str | None]) -> Part:
        in_order = sorted(chain.from_iterable(places[author] for author in authors))
        size = sum(sizes[author] for author in authors)
        return Part(name, workspace.document(in_order, unit), size)

    apart = [author for author in places if sizes[author] >= OWN_PART]
    if not any(apart):
        return together("", list(places))
    workspace.count_parts(len(apart))
    parts = {author: together(author or _NO_NAME, [author]) for author in apart}
    file = Part(parts=list(parts.values()))
    short = [author for author in places if sizes[author] < POOLED]
    if len(short) > 1 or len(apart) < len(places):
        file.pools = [together("the writers of little text, together", short)]
        for author in parts.keys() & set(short):
            parts[author].size = 0
    if few := len(places) - len(apart):
        file.notes += (f"too little text for a line of their own: {few} of the writers",)
    return file
