"""Keeping the state's dicts in the order of their keys, so that equal positions have equal bytes.

A dict that gains keys remembers the moves' order, which would hide every transposition. Such a
dict is treated like one that was filled in the order of a set: code that depends on its order
stops, and the rules are then compiled again with the order of insertion.
"""

import collections

from outplay.compiler.analysis.inference import Inference
from outplay.compiler.analysis.types import (
    CREATED,
    KEPT_SORTED,
    RESIZED,
    SCRAMBLED,
    WHOLE,
    Box,
    Ref,
    boxes_in,
)
from outplay.compiler.prelude.registry import MODELLED

_PLAIN_DICTS = (dict, collections.defaultdict, collections.Counter)


def sort_changing_dicts(inference: Inference, state: Box) -> None:
    for box in boxes_in(Ref(state)):
        if MODELLED.get(box.cls) in _PLAIN_DICTS and WHOLE not in box.facts and _has_new_keys(box):
            inference.note(box, KEPT_SORTED)
            inference.note(box, SCRAMBLED)
            inference.learn(KEPT_SORTED)


def _has_new_keys(box: Box) -> bool:
    """Most stores are to keys that are there already, so it takes a sample to show otherwise."""
    keys = box.slots["_keys"].type if "_keys" in box.slots else None
    if not isinstance(keys, Ref) or not keys.box.lengths:
        return False
    lengths = keys.box.lengths
    return lengths.high > 1 and (
        lengths.low < lengths.high or bool(keys.box.facts & {RESIZED, CREATED})
    )


def is_mistaken(state: Box) -> bool:
    """Whether CPython is to be given such a dict, and so might see its order."""
    return any(box.facts >= {KEPT_SORTED, WHOLE} for box in boxes_in(Ref(state)))
