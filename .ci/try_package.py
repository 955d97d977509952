"""Install the playground from a wheel or a git URL, away from the checkout, and check that nothing is missing."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

CHECKOUT = Path(__file__).resolve().parents[1]
LESSONS = sorted((CHECKOUT / "examples").glob("*.yaml"))
COUNT_LESSONS = "from playground.app.lessons import lessons; print(len(lessons()))"


def check_files(address):
    def get(path):
        with urlopen(address + path, timeout=60) as response:
            return response.read()

    assert b"assets/js/page.js" in get("")
    for file in (CHECKOUT / "static").rglob("*.*"):
        assert get(f"assets/{file.relative_to(CHECKOUT / 'static').as_posix()}") == file.read_bytes(), file
    for page in (CHECKOUT / "docs").glob("*.md"):
        assert b"<h1" in get(f"docs/{page.stem}.html"), page


def main(source):
    with TemporaryDirectory() as folder:

        def output(*command):
            return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout

        python, command = f"{folder}/.venv/bin/python", f"{folder}/.venv/bin/retry-playground"
        output("uv", "venv", "--quiet", "--python", sys.executable)
        output("uv", "pip", "install", "--quiet", "--python", python, source)

        assert output(command, "run", LESSONS[0]) == output(sys.executable, "-m", "playground", "run", LESSONS[0])
        assert int(output(python, "-c", COUNT_LESSONS)) == len(LESSONS)
        serve = [command, "serve", "--port", "0", "--no-browser"]
        with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                check_files(server.stdout.readline().split()[-1])
            finally:
                server.kill()
    print(f"Installed from {source}, it runs and serves.")


if __name__ == "__main__":
    main(sys.argv[1])
