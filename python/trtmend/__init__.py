"""Finds what stops an ONNX model from building on a TensorRT release, mends it, and proves the result.

print(trtmend.fix("model.onnx", target="8.6"))
"""

from ._commands import build, check, explain, fix, profile, reduce, survey, verify
from ._program import Error
from .results import Finding, Proof

__all__ = ["Error", "Finding", "Proof", "build", "check", "explain", "fix", "profile", "reduce", "survey", "verify"]
