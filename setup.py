"""Joins the two source roots; everything else is in pyproject.toml."""

from setuptools import find_namespace_packages, find_packages, setup

setup(
    # Namespace discovery also finds the folders that hold only data.
    packages=[
        *find_namespace_packages(include=["cineeval", "cineeval.*"], exclude=["*.__pycache__"]),
        *find_packages("kernels"),
    ],
    package_dir={"cineeval": "cineeval", "cineeval_kernels": "kernels/cineeval_kernels"},
)
