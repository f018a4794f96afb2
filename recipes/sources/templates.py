"""Documents as programs write them from templates, which hide nothing.

In `templates.txt`, `@list a|b` defines `<list>`, `{a|b}` is a choice, `#9` is a number up to 9, and
`[domain]` heads the templates of one kind of document.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

SENTENCES = 30
_SLOT = re.compile(r"<(\w+)>|\{([^{}<]*)\}|#(\d+)")


def _read() -> tuple[dict[str, str], dict[str, list[str]]]:
    text = Path(__file__).with_name("templates.txt").read_text(encoding="utf-8")
    sections = re.findall(r"^\[(\w+)\]\n(.*?)(?:\n\n|\Z)", text, re.MULTILINE | re.DOTALL)
    lists = dict(re.findall(r"^@(\w+) (.*)", text, re.MULTILINE))
    return lists, {name: body.splitlines() for name, body in sections}


LISTS, DOMAINS = _read()


def _filled(template: str, rng: np.random.Generator) -> str:
    def pick(match: re.Match[str]) -> str:
        name, options, most = match.groups()
        if name:
            return f"{{{LISTS[name]}}}"
        return str(rng.integers(1, int(most) + 1) if most else rng.choice(options.split("|")))

    while _SLOT.search(template):
        template = _SLOT.sub(pick, template)
    return template[0].upper() + template[1:]


def documents(domain: str, count: int, rng: np.random.Generator) -> Iterator[str]:
    for _ in range(count):
        yield "\n".join(_filled(str(t), rng) for t in rng.choice(DOMAINS[domain], SENTENCES))
