# SPDX-License-Identifier: GPL-2.0-only
"""Draws our speed beside upstream's and SHA-256's, in a panel for each instruction set."""

import matplotlib
from drivers import ALGORITHMS, ISAS
from matplotlib.figure import Figure
from rows import FLAT, XOF, Row
from speed import Speeds

BAR = 0.28


def draw(path: str, title: str, all_rows: list[tuple[Row, Speeds]]) -> bool:
    """Return whether there was anything to draw."""
    rows = [(row, speed) for row, speed in all_rows if row not in [XOF, *FLAT]]
    if not rows:
        return False
    ran = rows[0][1]
    isas = [isa for isa in ISAS if isa != "generic" and f"blake3-{isa}" in ran] or ["generic"]
    sha256 = next(driver for driver in ALGORITHMS["sha256"] if driver in ran)

    # Text stays text, and the same figures give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    figure = Figure(figsize=(10, 1.3 + 0.48 * len(rows)), layout="constrained")
    panels = figure.subplots(1, len(isas), sharex=True, sharey=True, squeeze=False)[0]
    for panel, isa in zip(panels, isas, strict=True):
        series = [
            (f"blake3-{isa}", "blake3.ko", "#0072b2"),
            (f"upstream-{isa}", "The BLAKE3 team's code", "#e69f00"),
            (sha256, sha256, "#999999"),
        ]
        for place, (driver, label, colour) in enumerate(series, -1):
            places = [index + place * BAR for index in range(len(rows))]
            lengths = [speed[driver] for _, speed in rows]
            bars = panel.barh(places, lengths, BAR, label=label, color=colour)
            panel.bar_label(bars, fmt="%.1f", padding=2, fontsize=7.5)
        panel.set(title=ISAS[isa], xlabel="GB/s", ylim=(len(rows) - 0.4, -0.6), xmargin=0.12)
        panel.set_yticks(range(len(rows)), [row.title for row, _ in rows])
        panel.tick_params(left=False)
        panel.spines[["top", "right"]].set_visible(False)

    figure.suptitle(title)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, metadata={"Date": None, "Creator": None} if path.endswith("svg") else {})
    return True
