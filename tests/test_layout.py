import ast
from collections import Counter, defaultdict
from pathlib import Path

import cineeval

PACKAGE = Path(cineeval.__file__).parent
MOST_FILES_IN_A_FOLDER = 16


def test_no_folder_is_a_drawer():
    files = [path for path in PACKAGE.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    counts = Counter(path.parent for path in files if not path.name.startswith("__init__"))
    assert {folder: count for folder, count in counts.items() if count > MOST_FILES_IN_A_FOLDER} == {}


def test_a_class_name_means_one_thing():
    homes = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path)
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_no_package_hides_an_export():
    """Importing `cineeval.compare.job` would replace the function `cineeval.compare` with a package."""
    assert {path.stem for path in PACKAGE.iterdir()}.isdisjoint(cineeval.__all__)
