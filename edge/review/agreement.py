"""Which decision holds, when several are on one matter.

A decision replaces every earlier decision that its machine had at the time. If the decisions that
are left contradict each other, none of them holds until a person decides again.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from edge.store.database import Store
from edge.store.disagreements import are_independent


@dataclass
class Agreement:
    store: Store
    disputed: set[tuple[int, int]] = field(default_factory=set)  # pairs of decisions

    def standing(self, decision_ids: list[int]) -> list[int]:
        """Those that no later decision has replaced. They come oldest first."""
        return [
            earlier
            for index, earlier in enumerate(decision_ids, 1)
            if all(are_independent(self.store, earlier, later) for later in decision_ids[index:])
        ]

    def holding(self, outcomes: Mapping[int, object]) -> int | None:
        """`outcomes` is what each decision says, oldest first."""
        *others, latest = self.standing(list(outcomes)) or [0]
        against = {(other, latest) for other in others if outcomes[other] != outcomes[latest]}
        self.disputed |= against
        return None if against else latest or None
