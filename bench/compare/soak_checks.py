"""What a soak must show, judged from what its callers saw and what its server recorded."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import median
from typing import Literal, NamedTuple

MOST_GROWTH_PERCENT = 5
EARLY_STATUS = {"hung_up": 499, "cancelled": 499, "deadline_exceeded": 504}

Plan = Literal["completed", "hung_up", "cancelled", "deadline_exceeded"]  # As the server says it.


class Turn(NamedTuple):
    """A live turn's text. Its early part comes from drafts, and so depends on timing."""

    early: str
    rest: str


class Logged(NamedTuple):
    """A line of the server's log."""

    id: str
    status: int
    ending: str | None  # One that ends during its upload has none, and the metrics leave it out.

    def agrees_with(self, seen: str) -> bool:
        """A caller that hangs up cannot know whether its request had completed by then."""
        if self.ending is None:
            return self.status == EARLY_STATUS.get(seen)
        return self.ending == seen or (seen, self.ending) == ("hung_up", "completed")


Answer = bytes | list[Turn]


@dataclass(frozen=True)
class Seen:
    """One request, as its caller saw it."""

    id: str
    kind: str
    plan: Plan
    ending: str
    is_as_alone: bool  # Also what had come when it ended early.


def is_as_alone(answer: Answer, alone: Answer, is_whole: bool) -> bool:
    if isinstance(answer, bytes) and isinstance(alone, bytes):
        return answer == alone if is_whole else alone.startswith(answer)
    assert isinstance(answer, list)
    assert isinstance(alone, list)
    if len(answer) > len(alone) or (is_whole and len(answer) < len(alone)):
        return False
    return all(_is_same_turn(turn, "".join(own)) for turn, own in zip(answer, alone, strict=False))


def _is_same_turn(turn: Turn, alone: str) -> bool:
    """Early words stay even if the finished turn hears others, but they must be much like them."""
    if not turn.early:
        return turn.rest == alone
    is_alike = SequenceMatcher(None, "".join(turn), alone, autojunk=False).ratio() > 0.75
    return is_alike and alone.endswith(turn.rest.strip())


def answer_faults(seen: list[Seen]) -> list[str]:
    """A request may complete before its caller can end it early."""
    named = [(f"{each.id} ({each.kind})", each) for each in seen]
    return [
        *(f"{name} got another answer than alone" for name, each in named if not each.is_as_alone),
        *(
            f"{name} ended with: {each.ending}"
            for name, each in named
            if each.ending not in (each.plan, "completed")
        ),
    ]


def ending_faults(seen: list[Seen], logged: list[Logged], counted: Counter[str]) -> list[str]:
    """`counted` has the endings in the server's metrics."""
    lines = defaultdict(list)
    for line in logged:
        lines[line.id].append(line)
    faults = []
    for each in seen:
        own = lines.pop(each.id, [])
        if len(own) != 1 or not own[0].agrees_with(each.ending):
            faults.append(f"{each.id} ({each.kind}) saw {each.ending}, and the log has {own}")
    faults += [f"nobody sent {own}" for own in lines.values() if any(line.ending for line in own)]
    if counted != (in_log := Counter(line.ending for line in logged if line.ending)):
        faults.append(f"the metrics count {dict(counted)}, and the log has {dict(in_log)}")
    return faults


def second_and_last_quarter(values: list[float]) -> tuple[float, float]:
    """Their medians. The first quarter is left out, since buffers are still growing in it."""
    quarter = len(values) // 4
    return median(values[quarter : 2 * quarter]), median(values[-quarter:])


def growth_faults(name: str, values: list[float]) -> list[str]:
    second, last = second_and_last_quarter(values)
    is_level = last <= second * (1 + MOST_GROWTH_PERCENT / 100)
    return [] if is_level else [f"{name} grew from {second:.0f} to {last:.0f}"]
