"""The Ladoga thesis's plots: F1 against threshold, and true against detected counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from edge.evaluate.segmentation import THRESHOLDS, Comparison, SegmentationScores, f1_score

Results = Mapping[str, tuple[Sequence[Comparison], SegmentationScores]]  # by the model's name


def save_plots(results: Results, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    figures = {folder / "f1.png": _f1_plot(results), folder / "counts.png": _count_plot(results)}
    for path, figure in figures.items():
        figure.savefig(path, dpi=130)
    return list(figures)


def _f1_plot(results: Results) -> Figure:
    figure = Figure((6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, (comparisons, scores) in results.items():
        values = [f1_score(comparisons, threshold) or 0 for threshold in THRESHOLDS]
        (line,) = axes.plot(THRESHOLDS, values, marker=".", label=_plain(name))
        recommended = scores.best_threshold or scores.threshold
        axes.axvline(recommended, color=line.get_color(), linestyle=":")
    axes.set(xlabel="Threshold (dotted: recommended)", xlim=(0, 1))
    axes.set(ylabel="F1 of masks at IoU 0.5", ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def _count_plot(results: Results) -> Figure:
    figure = Figure((4.2 * len(results), 4.4), layout="constrained")
    panels = figure.subplots(1, len(results), squeeze=False, sharex=True, sharey=True)[0]
    for axes, (name, (comparisons, scores)) in zip(panels, results.items(), strict=True):
        pairs = Counter(
            (len(photo.truths()), len(photo.counted(scores.threshold))) for photo in comparisons
        )
        axes.axline((0, 0), slope=1, color="grey", linewidth=1)
        areas = [24 * photos**0.7 for photos in pairs.values()]
        axes.scatter(*zip(*pairs, strict=True), s=areas, alpha=0.7)
        title = _plain(name) + ("" if scores.pearson_r is None else f", r = {scores.pearson_r:.3f}")
        axes.set(title=title, xlabel="Seals in the labels", ylabel="Seals detected")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
    return figure


def _plain(name: str) -> str:
    return name.replace("$", r"\$").lstrip("_")
