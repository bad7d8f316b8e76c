"""The two networks of our segmenter, which are trained and saved together."""

from torch import nn

from .judge import Judge
from .proposer import Proposer


class SealSegmenter(nn.Module):
    def __init__(self, afresh: bool = False) -> None:
        """`afresh` takes the proposer's first weights from the hub, for want of a checkpoint."""
        super().__init__()
        self.proposer = Proposer(pretrained=afresh)
        self.judge = Judge()
