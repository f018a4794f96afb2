"""Epochs of a fixed number of steps, whatever the number of sentences."""

from collections.abc import Callable
from functools import cache

from keras_steg.data.text_batches import LengthBatches

Passes = Callable[[int], LengthBatches]


def steps_of(passes: Passes, first: int, count: int) -> LengthBatches:
    """`count` batches from the `first` on, of passes over the same sentences laid end to end."""
    batches, order = passes(0), cache(lambda number: passes(number).order)
    places = [divmod(step, len(batches)) for step in range(first, first + count)]
    batches.order = [order(number)[place] for number, place in places]
    return batches
