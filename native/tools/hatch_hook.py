"""hatchling's build hook: compile the core, and put it and the resources in the wheel."""

import runpy
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileCore(BuildHookInterface):  # type: ignore[misc, type-arg, unused-ignore]
    def dependencies(self) -> list[str]:
        """With this, `pip install .` also works on a machine that has no compiler."""
        return list(runpy.run_path(str(Path(self.root, "native/tools/toolchain.py")))["compiler_packages"]())

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        extension: Path = runpy.run_path(str(Path(self.root, "native/tools/compile.py")))["build"]()
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")
        if version != "editable":  # which uses both where they lie
            build_data["force_include"][str(extension)] = f"explorer/native/{extension.name}"
            build_data["force_include"][str(Path(self.root, "resources"))] = "explorer/resources"
