"""The commands' results: their JSON, typed. Printing one gives what the command line prints."""

import html
from dataclasses import dataclass, field, fields, is_dataclass
from types import UnionType
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args, get_origin

if TYPE_CHECKING:
    import onnx

R = TypeVar("R", bound="Result")


def _convert(kind: Any, value: Any) -> Any:
    if value is None:
        return None
    if get_origin(kind) is UnionType:
        return _convert(get_args(kind)[0], value)
    if get_origin(kind) is list:
        return [_convert(get_args(kind)[0], each) for each in value]
    if get_origin(kind) is dict:
        return {name: _convert(get_args(kind)[1], each) for name, each in value.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{each.name: _convert(each.type, value[each.name]) for each in fields(kind) if each.init})
    return value


@dataclass
class Origin:
    """Where the exporter says that a node came from. Any part may be empty."""

    file: str
    line: int
    function: str
    code: str
    module: str


@dataclass
class Place:
    node: str
    op: str
    inside: str


@dataclass
class Remedy:
    status: Literal["applied", "available", "needs-allow", "unavailable"]
    summary: str
    safety: str
    notes: list[str]


@dataclass(repr=False)
class Finding:
    rule: str
    severity: Literal["error", "wrong-result", "risk"]
    title: str
    nodes: list[str]
    places: list[Place]
    origin: Origin
    cause: str
    path: list[Place]
    message: str
    notes: list[str]
    basis: str
    help: str
    fix: Remedy

    def __repr__(self) -> str:
        return f"<{self.severity}[{self.rule}]: {self.title!r}, fix {self.fix.status}>"


@dataclass
class Proof:
    status: Literal["passed", "failed", "impossible"]
    reason: str
    by_region: bool
    engine: str
    shapes: list[str]
    largest_difference: float


@dataclass(repr=False)
class Result:
    text: str = field(init=False, compare=False)
    json: dict[str, Any] = field(init=False, compare=False)

    @classmethod
    def load(cls: type[R], json: dict[str, Any], text: str) -> R:
        result: R = _convert(cls, json)
        result.text, result.json = text, json
        return result

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(self.text)}</pre>'


@dataclass(repr=False)
class CheckResult(Result):
    target: str
    blocked: bool
    findings: list[Finding]


@dataclass
class Release:
    release: str
    verdict: Literal["as-it-is", "after-fix", "after-fix-with-allow", "not-at-all"]
    allow: str | None


@dataclass(repr=False)
class SurveyResult(CheckResult):
    releases: list[Release]


@dataclass(repr=False)
class FixResult(CheckResult):
    output: str | None
    """None for a model that was given in memory, with no `output`: the result is then in `content`."""
    changed: bool
    trtexec: str | None
    proof: Proof | None
    content: bytes | None = field(init=False, default=None)

    def proto(self) -> "onnx.ModelProto":
        """The mended model."""
        import onnx

        return onnx.load(self.output) if self.content is None else onnx.load_from_string(self.content)


@dataclass(repr=False)
class VerifyResult(Result):
    proof: Proof

    @property
    def same(self) -> bool:
        return self.proof.status == "passed"


@dataclass
class Cause:
    kind: str
    meaning: str
    known: bool
    message: str
    line: int
    advice: str
    command: str | None
    rule: str | None
    node: str | None


@dataclass
class ExplainedCause(Cause):
    op: str | None
    inside: str | None
    blamed: str | None
    finding: Finding | None


@dataclass(repr=False)
class ExplainResult(Result):
    outcome: Literal["passed", "failed", "unfinished"]
    release: str | None
    target: str | None
    command: str | None
    causes: list[ExplainedCause]
    warnings: list[Cause]
    next: list[Finding]
    notes: list[str]


@dataclass
class Range:
    min: list[int]
    opt: list[int]
    max: list[int]
    shape_tensor: bool


@dataclass
class Constraint:
    text: str
    sizes: list[str]
    node: str


@dataclass(repr=False)
class ProfileResult(CheckResult):
    constraints: list[Constraint]
    origin: Literal["given", "mended", "proposed"]
    profiles: list[dict[str, Range]]
    gap: dict[str, Any] | None
    unsolved: list[Finding]
    flags: list[str]
    styles: dict[str, str | None]


@dataclass
class GuiltyNode(Place):
    origin: Origin


@dataclass
class Reproducer:
    model: str
    log: str
    command: str
    error: str
    nodes: list[GuiltyNode]
    holds_weights: bool


@dataclass(repr=False)
class ReduceResult(Result):
    nodes_before: int
    builds: int
    resumed: bool
    finished: bool
    reproducer: Reproducer


@dataclass
class Attempt:
    error: str
    node: str
    op: str
    summary: str
    taken: bool
    setback: str
    nodes: list[str]
    notes: list[str]
    proof: Proof | None


@dataclass(repr=False)
class BuildResult(CheckResult):
    built: bool
    output: str
    engine: str | None
    command: str
    comparison: str
    builds: int
    proof: Proof | None
    attempts: list[Attempt]
    reproducer: Reproducer | None
