"""hatchling's build hook: compile the core, and put it and the resources in the wheel.

The wheel is for this machine, unless TOKENIZER_EXPLORER_TARGET names one of `cross_compile.TARGETS`.
"""

import os
import runpy
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

TARGET = os.environ.get("TOKENIZER_EXPLORER_TARGET")


class CompileCore(BuildHookInterface):  # type: ignore[misc, type-arg, unused-ignore]
    def _tool(self, name: str) -> dict[str, Any]:
        return runpy.run_path(str(Path(self.root, "native", "tools", f"{name}.py")))

    def dependencies(self) -> list[str]:
        """With this, `pip install .` also works on a machine that has no compiler."""
        toolchain = self._tool("toolchain")
        return [toolchain["ZIG"]] if TARGET else list(toolchain["compiler_packages"]())

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if TARGET:
            cross = self._tool("cross_compile")
            extension: Path = cross["build"](TARGET, Path(self._scratch.name))
            platform = cross["TARGETS"][TARGET].tag
        else:
            extension = self._tool("compile")["build"]()
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")
        if version != "editable":  # which uses both where they lie
            build_data["force_include"][str(extension)] = f"explorer/native/{extension.name}"
            build_data["force_include"][str(Path(self.root, "resources"))] = "explorer/resources"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
