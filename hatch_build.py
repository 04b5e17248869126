"""A build hook that puts the search engines in the wheel, so that no user waits for Numba.

As a script, it writes them to the folder named. See "Kernels in the wheel" in
docs/architecture.md.
"""

import importlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE = Path(__file__).parent / "src"


class PrebuiltKernels(BuildHookInterface):
    _folder: str | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # the first edit would outdate them
            return
        self._folder = tempfile.mkdtemp(prefix="outplay-kernels-")
        if subprocess.run([sys.executable, "-B", __file__, self._folder]).returncode:
            self.app.display_warning("The engines weren't built ahead; each is built on first use.")
        else:
            build_data["force_include"][self._folder] = "outplay/native/prebuilt_kernels"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._folder:
            shutil.rmtree(self._folder)


def write_kernels(folder: Path) -> None:
    sys.path.insert(0, str(SOURCE))
    from outplay.native.kernel import Kernel

    kernels = []
    for file in sorted(SOURCE.rglob("*.py")):
        if re.search(rb"outplay\.native\.(kernel|language)", file.read_bytes()):
            name = ".".join(file.relative_to(SOURCE).with_suffix("").parts)
            members = vars(importlib.import_module(name)).values()
            kernels += [member for member in members if isinstance(member, Kernel)]
    for kernel in dict.fromkeys(kernels):
        kernel.prebuild(folder)


if __name__ == "__main__":
    write_kernels(Path(sys.argv[1]))
