"""The window of frames over which evidence travels, forward without limit and back a little way."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

from vidseg_cli.arrays import Array
from vidseg_cli.vgs.fusion import Evidence, absorb, absorb_chain
from vidseg_cli.vgs.keyframes import Anchor
from vidseg_cli.vgs.preparation import Prepared
from vidseg_cli.vgs.settings import VgsSettings

_KEYFRAME_WINDOW_BYTES = 400 << 20


class Past(NamedTuple):
    """What a frame and those before it hand on."""

    evidence: Evidence
    anchor: Anchor | None


class Window(NamedTuple):
    now: Prepared
    past: Past
    future: list[Prepared]
    next_anchor: Anchor | None

    @classmethod
    def alone(cls, now: Prepared) -> "Window":
        return cls(now, Past(Evidence.of_frame(now.costs), None), [], None)

    def costs(self, settings: VgsSettings) -> Array:
        """The frame's cell costs, with all the evidence that reaches it."""
        evidence = [self.past.evidence, *(Evidence.of_frame(later.costs) for later in self.future)]
        steps = [later.arrival for later in self.future if later.arrival]
        costs = absorb_chain(evidence, steps, settings.foresight).costs
        for anchor in filter(None, (self.past.anchor, self.next_anchor)):
            costs = costs.copy()
            anchor.pull(costs, self.now.frame, settings.keyframe_weight)
        return costs


@dataclass
class _Waiting:
    frame: Prepared
    next_anchor: Anchor | None = None


def windows(
    frames: Iterable[Prepared], settings: VgsSettings, has_keyframes: bool, resumed: Past | None
) -> Iterator[Window]:
    """If `resumed` is given, it is the first frame's."""
    waiting: deque[_Waiting] = deque()
    past = None

    def release() -> Window:
        nonlocal past
        released = waiting.popleft()
        past = resumed if resumed and not past else _advance(past, released.frame, settings.memory)
        ahead = islice(
            (each.frame for each in waiting), settings.look_ahead if settings.foresight else 0
        )
        return Window(
            released.frame,
            past,
            list(takewhile(lambda later: later.back, ahead)),
            released.next_anchor,
        )

    for frame in frames:
        reach = _keyframe_reach(frame, settings) if has_keyframes else 0
        if frame.keyframe is not None:
            _anchor_earlier(
                frame,
                Anchor.at(frame),
                islice(reversed(waiting), reach),
            )
        waiting.append(_Waiting(frame))
        while len(waiting) > max(settings.look_ahead, reach):
            yield release()
    while waiting:
        yield release()


def _advance(past: Past | None, now: Prepared, memory: float) -> Past:
    evidence, anchor = Evidence.of_frame(now.costs), None
    if past and now.back:
        evidence = absorb(evidence, past.evidence, now.back, memory) if memory else evidence
        anchor = past.anchor and past.anchor.reached_by(now.back)
    return Past(evidence, anchor if now.keyframe is None else Anchor.at(now))


def _anchor_earlier(later: Prepared, anchor: Anchor, earlier: Iterable[_Waiting]) -> None:
    for each in earlier:
        if later.arrival is None or each.frame.keyframe is not None:
            return
        each.next_anchor = anchor = anchor.reached_by(later.arrival)
        later = each.frame


def _keyframe_reach(frame: Prepared, settings: VgsSettings) -> int:
    affordable = _KEYFRAME_WINDOW_BYTES // (frame.frame.nbytes + 2 * frame.costs.nbytes)
    return min(settings.keyframe_reach, affordable) if settings.look_ahead else 0
