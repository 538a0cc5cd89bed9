"""What file names say: which frame a mask belongs to, and which recording a frame is from."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

_ROLES = "L|gt|gt_index|gt_color|mask|label|labels|seg|pred|leftImg8bit|gt(?:Fine|Coarse)_[a-z]+"
_ROLE_SUFFIX = re.compile(rf"[_.-](?:{_ROLES})$", re.IGNORECASE)
_FRAME_NUMBER = re.compile(r"(\d+)(?:\.\d+)?\D*$")


def video_stem(number: int) -> str:
    return f"{number:06d}"


def without_role(stem: str) -> str:
    """The stem less a suffix such as `_L`."""
    return _ROLE_SUFFIX.sub("", stem)


def pairing_key(stem: str) -> str:
    return without_role(unicodedata.normalize("NFC", stem))


def frame_number(stem: str) -> int | None:
    found = _FRAME_NUMBER.search(pairing_key(stem))
    return int(found[1]) if found else None


def sequence_names(stems: Sequence[str]) -> list[str]:
    """Each stem less its frame number. Names that mostly differ from frame to frame say nothing."""
    prefixes = [_FRAME_NUMBER.sub("", pairing_key(stem)) for stem in stems]
    names = [re.sub(r"[\W_]+(f|frame)?$", "", prefix) for prefix in prefixes]
    runs = sum(1 for _ in groupby(names))
    return names if runs <= max(2, len(names) / 2) else [""] * len(names)
