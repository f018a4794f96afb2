"""The innocent text behind the shipped models."""

import json
import re

import numpy as np
import pytest
from click.testing import CliRunner
from keras_steg.recipes.pretrain import text_covers
from keras_steg.recipes.sources import plain, templates


@pytest.mark.parametrize("domain", templates.DOMAINS)
def test_every_slot_of_a_template_is_filled(domain):
    text = "\n".join(templates.documents(domain, 5, np.random.default_rng(0)))
    assert len(set(text.splitlines())) > 50 and not re.search(r"[{}<>|#]|  ", text)


def test_held_out_templates_are_domains_that_exist():
    held_out = [name for names in plain.UNSEEN_TEMPLATES.values() for name in names]
    assert len(set(held_out) & set(templates.DOMAINS)) == len(held_out)


def test_a_missing_checkout_is_named(tmp_path):
    done = CliRunner().invoke(plain.main, [str(tmp_path), str(tmp_path)])
    assert done.exit_code == 1 and "global-asp+asp-source has no en/*.md" in done.output


def test_a_learners_essays_lie_in_one_split(tmp_path):
    (tmp_path / "learners").mkdir()
    essays = [{"userid": str(k % 40), "text": f"{k % 40} wrote essay {k}"} for k in range(200)]
    (tmp_path / "learners" / "a.json").write_text("\n".join(map(json.dumps, essays)))
    writers = [
        {text.split()[0] for text in text_covers.learners(tmp_path, split)}
        for split in ("train", "validation", "test")
    ]
    assert all(writers) and sum(map(len, writers)) == 40
