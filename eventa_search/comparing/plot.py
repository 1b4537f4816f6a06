"""A comparison's figures and intervals as a picture."""

from io import BytesIO

from matplotlib.figure import Figure

from eventa_search.comparing.figures import Results


def as_png(results: Results) -> bytes:
    names = list(results.figures)
    width = 0.075 * max(map(len, names)) + 3.2 * len(results.metrics)
    picture = Figure(figsize=(min(1 + width, 40), 1 + 0.22 * len(names)), layout="constrained")
    [panels] = picture.subplots(ncols=len(results.metrics), sharey=True, squeeze=False)
    for panel, metric in zip(panels, results.metrics, strict=True):
        for place, name in enumerate(names):
            figure = results.figures[name][metric]
            colour = "C1" if name == results.baseline else "C0"
            panel.plot([figure.low, figure.high], [place, place], color=colour, alpha=0.5)
            panel.plot(figure.mean, place, "o", color=colour, markersize=4)
        panel.axvline(results.figures[results.baseline][metric].mean, color="grey", linewidth=0.6)
        panel.set_xlabel(f"{results.label(metric)}, with 95% intervals", fontsize=9)
        panel.grid(axis="x", alpha=0.25)
    panels[0].set_yticks(range(len(names)), names, fontsize=8, parse_math=False)
    panels[0].set_ylim(len(names) - 0.4, -0.6)
    picture.savefig(file := BytesIO(), format="png", dpi=150)
    return file.getvalue()
