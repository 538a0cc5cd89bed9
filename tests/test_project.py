"""What holds for the project as a whole: its docs, its imports and its small commands."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from helpers import ROOT, read_pictures, vidseg

from scripts.write_reference import PAGES
from vidseg_cli.cli import main
from vidseg_cli.jobs.settings import Settings, resolve_settings
from vidseg_cli.media.classes import load_table
from vidseg_cli.media.manifest import read_manifest
from vidseg_cli.media.models import model_path, read_model
from vidseg_cli.pbt.settings import PbtSettings


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_generated_pages_are_current(path):
    assert path.read_text("utf-8") == PAGES[path](), "run `make docs`"


def test_the_architecture_page_names_functions_that_exist():
    named = re.findall(r"`(\w+/\w+\.py):(\w+)`", (ROOT / "docs/architecture.md").read_text("utf-8"))
    assert len(named) > 20
    for file, name in named:
        assert re.search(
            rf"(def|class) {name}\b", (ROOT / "vidseg_cli" / file).read_text("utf-8")
        ), name


@pytest.mark.parametrize("name", main.commands)
def test_each_help_has_an_example(name):
    assert re.search(rf"Examples?:\n.*vidseg {name}", vidseg(name, "--help").stdout)


def test_the_printed_config_reads_back(tmp_path):
    printed = vidseg("config", "-c", ROOT / "configs/paper-vgs.yaml", "--set", "vgs.seed=3").stdout
    assert yaml.safe_load(printed)["vgs"]["seed"] == 3
    (file := tmp_path / "all.yaml").write_text(printed)
    assert resolve_settings(file, [], {}) != Settings()
    assert vidseg("config", "-c", file).stdout == printed


def test_completion_offers_commands():
    assert "_VIDSEG_COMPLETE=bash_complete" in vidseg("completion", "bash").stdout
    asking = {"_VIDSEG_COMPLETE": "bash_complete", "COMP_WORDS": "vidseg seg", "COMP_CWORD": "1"}
    offered = subprocess.check_output([sys.executable, "-m", "vidseg_cli"], env=os.environ | asking)
    assert offered.split() == [b"plain,segment-crf", b"plain,segment-vgs"]


def test_the_shipped_model_is_small_and_was_trained_with_the_defaults():
    path = model_path(Path("camvid11"))
    assert path.stat().st_size < 5_000_000
    assert read_model(path)[0].settings["pbt"] == PbtSettings().model_dump()


def test_the_shipped_model_is_found_by_name(clip, tmp_path):
    vidseg("segment-vgs", clip.frames, "--model", "camvid11", "-o", tmp_path / "labels")
    assert read_manifest(tmp_path / "labels").classes == load_table("camvid11")
    assert len(np.unique(read_pictures(tmp_path / "labels"))) > 3
