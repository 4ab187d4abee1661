"""For Beam's --setup_file. All metadata is in pyproject.toml."""

from setuptools import setup

setup()
