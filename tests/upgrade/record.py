"""How first_release.tar.xz was made. Run it in a checkout of d4e413b, whose own commands write every file:

    PYTHONPATH=.:kernels python record.py /tmp/studio first_release.tar.xz

That release stores absolute paths, so the folder's name is a neutral one.
"""

import csv
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

from bench.clips import camera_path, film, scene, write_clip
from bench.scripted_judge import ScriptedJudge

# The judge's appearance, material, stability and conversion.
SCORES = {"dress": (3, 4, 4, 3), "skirt": (4, 4, 4, 3), "coat": (5, 5, 5, 5)}
DIMENSIONS = ["appearance", "material", "stability", "conversion"]
BRIEF = "The camera pans right past a house. One continuous shot, warm light."


def cineeval(*words, save=None):
    done = subprocess.run([sys.executable, "-m", "cineeval", *words], check=True, stdout=subprocess.PIPE)
    if save:
        Path(save).write_bytes(done.stdout)


def script(request):
    if product := re.search(r"An advert for a (\w+)", request.text):
        dimension = re.search(r"Dimension (\w+)", request.question)[1]
        return request.answer(SCORES[product[1]][DIMENSIONS.index(dimension)])
    return None


def record(judge):
    judged = ["--model", "seer", "--base-url", judge.url, "--cache-dir", "cache", "--workers", "1"]
    for folder, right in (("clips", 0.1), ("clips-v2", 0)):
        Path(folder).mkdir()
        for seed, name in enumerate(SCORES):
            frames = film(scene(seed), camera_path(12, right=right, fps=12), (160, 90))
            write_clip(f"{folder}/{name}.mp4", frames, 12)
            Path(f"{folder}/{name}.txt").write_text(f"The camera pans right past a {name}.")
    Path("brief.txt").write_text(BRIEF)
    rows = [f"{name},clips/{name}.mp4,An advert for a {name}.,apparel" for name in SCORES]
    Path("ads.csv").write_text("\n".join(["id,video,prompt,category", *rows]))

    cineeval("analyze", "clips/dress.mp4", "--json", save="analysis.json")
    cineeval("brief", "brief.txt", "--json", save="reading.json")
    cineeval("evaluate", "clips/dress.mp4", "--brief", "brief.txt", "--out", "offline")
    cineeval("evaluate", "clips/dress.mp4", "--brief", "brief.txt", "--out", "judged", *judged)
    cineeval("batch", "clips", "--out", "runs/v1", "--workers", "1")
    cineeval("batch", "clips-v2", "--out", "runs/v2", "--workers", "1")
    cineeval("compare", "runs/v1", "runs/v2", "--json", save="comparison.json")
    cineeval("batch", "ads.csv", "--rubric", "product", "--out", "runs/monday", *judged)

    cineeval("calibrate", "queue", "runs/monday", "--rater", "A", "--rater", "B", "--sample", "2")
    for rater, material in (("A", 2), ("B", 3)):
        sheet = Path(f"calibration/rounds/monday/ratings/{rater}.csv")
        header, *lines = csv.reader(sheet.read_text("utf-8-sig").splitlines())
        given = SCORES | {"dress": (3, material, 4, 3)}
        with sheet.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *([*line[:-4], *given[line[0]]] for line in lines)])
    cineeval("calibrate", "queue")
    cineeval("calibrate", "rule", "dress", "material", "2", "--reason", "The folds stay put.", "--by", "A")
    cineeval("calibrate", "update")
    cineeval("calibrate", "status", "--json", save="status.json")


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    folder, archive = (Path(word).resolve() for word in sys.argv[1:])
    os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    folder.mkdir()
    os.chdir(folder)
    with ScriptedJudge(script) as server:
        record(server)
    with tarfile.open(archive, "w:xz") as tar:
        tar.add(".", filter=anonymous)
