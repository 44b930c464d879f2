"""Reads files of small cases. Each case is a few comment lines and a graph in ONNX's text syntax:

    # case: what it shows
    # args: --target 8.6
    # opset: 13
    # expect: mended

`expect` is `mended`, `unproved` (mended, but the original cannot run), `stands` (found and not mended) or `silent`.
"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from harness import save


@dataclass
class Case:
    file: Path
    name: str
    args: list
    opset: int
    expect: str
    text: str

    def __str__(self):
        return f"{self.file.stem}: {self.name}"

    @property
    def check_args(self):
        """Without what only `fix` takes."""
        return shlex.split(re.sub(r"--allow[ =]\S+", "", shlex.join(self.args)))

    def save(self, folder):
        return save(folder / "model.onnx", self.text, self.opset)


def read_cases(file):
    for block in re.split(r"^(?=# case:)", file.read_text(), flags=re.MULTILINE)[1:]:
        fields = dict(re.findall(r"^# (\w+): (.*)$", block, flags=re.MULTILINE))
        text = re.sub(r"^#.*\n", "", block, flags=re.MULTILINE)
        args = shlex.split(fields["args"])
        yield Case(file, fields["case"], args, int(fields.get("opset", 17)), fields.get("expect", "mended"), text)


def cases_in(folder):
    return [case for file in sorted((Path(__file__).parent / folder).glob("*.onnxtxt")) for case in read_cases(file)]
