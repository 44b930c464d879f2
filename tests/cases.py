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
    fields: dict

    def __str__(self):
        return f"{self.file.stem}: {self.name}"

    @property
    def check_args(self):
        """Without what only `fix` takes."""
        return shlex.split(re.sub(r"--(allow|mend)[ =]\S+", "", shlex.join(self.args)))

    @property
    def shape_flags(self):
        return re.findall(r"--(?:min|opt|max)Shapes=\S+", re.sub(r"Shapes ", "Shapes=", " ".join(self.args)))

    @property
    def target(self):
        named = re.search(r"(?:--target|-t)[ =](\S+)", " ".join(self.args))
        return named and named[1]

    def save(self, folder):
        return save(folder / "model.onnx", self.text, self.opset)


def read_cases(file):
    for block in re.split(r"^(?=# case:)", file.read_text(), flags=re.MULTILINE)[1:]:
        fields = dict(re.findall(r"^# (\w+): (.*)$", block, flags=re.MULTILINE))
        text = re.sub(r"^#.*\n", "", block, flags=re.MULTILINE)
        args = shlex.split(fields.get("args", ""))
        opset, expect = int(fields.get("opset", 17)), fields.get("expect", "mended")
        yield Case(file, fields["case"], args, opset, expect, text, fields)


def cases_in(folder):
    return [case for file in sorted((Path(__file__).parent / folder).glob("*.onnxtxt")) for case in read_cases(file)]
