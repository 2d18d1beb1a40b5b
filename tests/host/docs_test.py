"""The programs in the docs compile and run, the README's is the example, and the docs name only calls that exist."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "capi/fortran"))

import headers  # noqa: E402

LIBRARY = Path(os.environ["BAYESMITH_LIBRARY"])
PAGES = {page: page.read_text() for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
# A program, and perhaps a block of text right after it, which its output must hold.
PROGRAM = re.compile(r"```(c|fortran|python)\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.S)


def run(language, source, folder):
    path = Path(folder, {"c": "program.c", "fortran": "program.f90", "python": "program.py"}[language])
    path.write_text(source)
    compilers = {
        "c": ["cc", "-std=c99", f"-I{ROOT}/include", f"-I{ROOT}/capi/examples"],
        "fortran": ["gfortran", ROOT / "capi/fortran/bayesmith.f90"],
    }
    command = [sys.executable, "-B", path]
    if language in compilers:
        link = [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}", "-lm", "-o", "program"]
        subprocess.run([*compilers[language], "-Wall", "-Werror", path, *link], cwd=folder, check=True)
        command = ["./program"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "capi/examples/python")}
    return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, text=True).stdout


class Docs(unittest.TestCase):
    def test_programs_run_and_print_what_is_shown(self):
        for page, text in PAGES.items():
            for language, source, shown in PROGRAM.findall(text):
                with self.subTest(page.name), tempfile.TemporaryDirectory() as folder:
                    self.assertIn(shown, run(language, source, folder))

    def test_the_readme_shows_the_example(self):
        self.assertIn((ROOT / "capi/examples/sleepstudy.c").read_text(), PAGES[ROOT / "README.md"])

    def test_names_and_links_exist(self):
        known = {each.name for each in headers.functions() + headers.callbacks()} | {*headers.handles(), "bsm_status"}
        for page, text in PAGES.items():
            self.assertEqual(set(re.findall(r"\bbsm_\w*[a-z]\b", text)) - known, set(), page.name)
            for link in re.findall(r"\]\((?!http)([\w./-]+)", text):
                self.assertTrue((page.parent / link).exists(), (page.name, link))


if __name__ == "__main__":
    unittest.main()
