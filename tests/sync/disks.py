"""A real disk that ignores the case of names."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

SEARCH_PATH = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/sbin"])


@pytest.fixture
def caseless_folder(tmp_path):
    """An empty folder under $CASELESS_DIR, in the temporary folder (as on macOS), or on an exFAT image."""
    folder = tmp_path / "caseless"
    folder.mkdir()
    with ExitStack() as cleanup:
        if given := os.environ.get("CASELESS_DIR"):
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir=given)))
        elif not (tmp_path / "CASELESS").exists():
            image = tmp_path / "disk.img"
            image.touch()
            os.truncate(image, 64 * 2**20)
            run_or_skip("mkfs.exfat", image)
            device = run_or_skip("losetup", "--find", "--show", image)
            cleanup.callback(run_or_skip, "losetup", "--detach", device)
            run_or_skip("mount.exfat-fuse", device, folder)
            cleanup.callback(run_or_skip, "umount", "--lazy", folder)
        yield folder


def run_or_skip(program, *arguments):
    found = shutil.which(program, path=SEARCH_PATH)
    done = found and subprocess.run([found, *arguments], capture_output=True, text=True)
    if not done or done.returncode:
        pytest.skip(f"no case-insensitive disk: {program} failed (needs root, exfat-fuse and exfatprogs)")
    return done.stdout.strip()
