"""Starting a browser and a server, for the tests and the benchmarks."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

# The headless shell opens a page with half the work of a whole browser.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_SERVE = ("-m", "playground", "serve", "--port", "0", "--no-browser")


def chromium(playwright):
    """A Chromium on PATH, else Playwright's own, which is fetched if it is not there."""
    if found := next(filter(None, map(shutil.which, _NAMES)), None):
        return playwright.chromium.launch(executable_path=found)
    if not Path(playwright.chromium.executable_path).exists():
        fetch = subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
        if fetch.returncode:
            raise RuntimeError(
                "The browser tests need Chromium. There is none on PATH, and `playwright install chromium` failed. "
                "Install one, for example with `apt install chromium` or `brew install --cask chromium`."
            )
    return playwright.chromium.launch()


@contextmanager
def serving(*arguments):
    """Run Python with `arguments`, by default the playground's server. Gives the process and the address it prints."""
    with subprocess.Popen([sys.executable, *(arguments or _SERVE)], stdout=subprocess.PIPE, text=True) as process:
        try:
            line = next((line for line in process.stdout if "http://" in line), None)
            if line is None:
                raise RuntimeError("The server stopped before it printed its address.")
            yield process, line.split()[-1]
        finally:
            process.kill()
