"""Runs the commands that the docs show.

In an `sh` block, each line that calls trtmend must do its job. In a `console` block, each `$` line must also print what
follows it, where `...` stands for any text.
"""

import re
import subprocess
from dataclasses import dataclass

from harness import BUILD, ENVIRONMENT, ROOT


@dataclass
class Example:
    line: str
    printed: str = "..."

    def __str__(self):
        return self.line

    @property
    def corpus_model(self):
        return next((name for name in re.findall(r"[\w.-]+\.onnx\b", self.line) if not name.startswith("model.")), None)

    def run(self, folder):
        environment = {**ENVIRONMENT, "PATH": f"{BUILD}:{folder}:{ENVIRONMENT['PATH']}"}
        done = subprocess.run(["bash", "-c", self.line], cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode < 2, done.stderr
        pattern = ".*".join(re.escape(part.strip()) for part in self.printed.split("..."))
        assert re.fullmatch(pattern, done.stdout.strip(), re.DOTALL), done.stdout


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def examples_in(page):
    for block in blocks(page, "sh"):
        lines = block.replace("\\\n", "").splitlines()
        yield from (Example(line) for line in lines if re.search(r"(^|\| )trtmend ", line))
    for block in blocks(page, "console"):
        for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            yield Example(*entry.split("\n", 1))


PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [example for page in PAGES for example in examples_in(page)]
