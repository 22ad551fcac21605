"""The figures of the manual's performance page, and its chart, from a results file."""

import re
from pathlib import Path
from statistics import median
from typing import Any

from bench.speed.rows import Figure

Results = dict[str, Any]

DOCS = Path(__file__).parents[2] / "docs"
CHART = "images/performance.png"
_GENERATED = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- /results -->)", re.DOTALL)
_PROGRAMS = {"decode": "Bare decoding", "scenedetect": "PySceneDetect (cuts only)", "analyze": "cineeval"}
_PROGRAM_COLOURS = ["#b8bec7", "#7d8590", "#1f6feb"]
_STAGE_COLOURS = ["#b8bec7", "#1f6feb", "#6cb0ff", "#e8833a", "#3fa66b", "#565d66", "#e3c770"]


def write_page(results: Results, docs: Path = DOCS) -> None:
    page = docs / "performance.md"
    parts = [_machine(results), targets_table(results), f"![Times and stages]({CHART})"]
    text = _GENERATED.sub(lambda _: "\n\n".join(parts) + "\n", page.read_text(encoding="utf-8"))
    page.write_text(text, encoding="utf-8")
    _draw_chart(results, docs / CHART)


def targets_table(results: Results) -> str:
    lines = ["| Video | Figure | Measured | Target |", "|---|---|--:|---|"]
    for row in results["rows"].values():
        video = results["clips"].get(row["clip"], "")
        for figure in (Figure(**fields) for fields in row["figures"]):
            digits = 2 if figure.unit == "x" and figure.value < 5 else 1 if figure.unit in ("x", " s") else 0
            target = f"at {'least' if figure.at_least else 'most'} {figure.limit:g}{figure.unit}"
            verdict = "" if figure.is_met else ": **missed**"
            lines.append(
                f"| {video} | {figure.what} | {figure.value:.{digits}f}{figure.unit} | {target}{verdict} |"
            )
    return "\n".join(lines)


def _machine(results: Results) -> str:
    machine = results["machine"]
    versions = ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    return "Measured on {cores} cores of {processor} ({system}), with {0}.".format(versions, **machine)


def _draw_chart(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure as Chart

    chart = Chart(figsize=(11, 5), layout="constrained")
    times, stages = chart.subplots(1, 2, sharey=True)
    clips = list(results["stages"])
    for place, clip in enumerate(clips):
        rounds = results["rows"][clip]["rounds"]
        for slot, (program, colour) in enumerate(zip(_PROGRAMS, _PROGRAM_COLOURS, strict=True)):
            wall_s = median(each[program]["wall_s"] for each in rounds)
            label = None if place else _PROGRAMS[program]
            bar = times.barh(place + (slot - 1) * 0.27, wall_s, 0.25, color=colour, label=label)
            times.bar_label(bar, fmt="%.2f s", padding=3)
        left_s = 0.0
        for (stage, cpu_s), colour in zip(results["stages"][clip].items(), _STAGE_COLOURS, strict=True):
            stages.barh(place, cpu_s, 0.5, left=left_s, color=colour, label=None if place else stage)
            left_s += cpu_s
        stages.annotate(f"{left_s:.2f} s", (left_s, place), (3, 0), textcoords="offset points", va="center")
    times.set_yticks(range(len(clips)), [results["clips"][clip].replace(", ", "\n", 1) for clip in clips])
    times.invert_yaxis()
    for axes, title in ((times, "Time of the whole command"), (stages, "CPU time of each stage of analyze")):
        axes.set_title(title, loc="left")
        axes.set_xlim(0, 1.12 * axes.get_xlim()[1])
        axes.set_xlabel("seconds")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(loc="upper left", bbox_to_anchor=(0, -0.14), ncols=2, frameon=False, fontsize=9)
    chart.savefig(path, dpi=110)
