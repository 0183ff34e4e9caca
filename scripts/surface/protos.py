"""The wire contract, as protoc reads it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from . import ROOT


def protoc(*options: str) -> None:
    files = sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("proto/**/*.proto"))
    command = [sys.executable, "-m", "grpc_tools.protoc", "--proto_path=proto", *options, *files]
    subprocess.run(command, cwd=ROOT, check=True)


def descriptors(*, comments: bool = False) -> FileDescriptorSet:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "set")
        protoc(f"--descriptor_set_out={out}", *(["--include_source_info"] if comments else []))
        return FileDescriptorSet.FromString(out.read_bytes())
