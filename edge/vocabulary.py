"""The labels, views and flags that every folder shares."""

from typing import Literal, get_args

SEAL = "seal"
NOT_A_SEAL = "not a seal"
AHEAD = "later than the system clock"  # either may be the wrong one, so such a time is still used
KnownView = Literal["left", "right", "belly", "back"]
View = Literal[KnownView, "unknown"]
KNOWN_VIEWS: tuple[KnownView, ...] = get_args(KnownView)
VIEWS: tuple[View, ...] = get_args(View)
# How well a seal can be identified, best first. Only a good one is ever called likely new.
Quality = Literal["good", "fair", "unidentifiable"]
GOOD_GRADE = 0.8
