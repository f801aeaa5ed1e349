import importlib.util
import os
import shutil

import pytest

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    give_up = pytest.fail if os.environ.get("OREBENCH_REQUIRE_BROWSER") else pytest.skip
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        give_up("Chromium is not on PATH")
    if not importlib.util.find_spec("playwright"):
        give_up("Playwright is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)
