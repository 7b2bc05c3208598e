"""Fails if a source file includes a module that its own does not use, directly or not."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def visible_modules() -> dict[str, set[str]]:
    visible: dict[str, set[str]] = {}
    declarations = re.findall(r"^ksim_module\((\S+)([^)]*)\)", (ROOT / "CMakeLists.txt").read_text(), re.M)
    for module, arguments in declarations:
        uses = arguments.partition("USES")[2].partition("LIBRARIES")[0].split()
        visible[module] = {module}.union(*(visible[used] for used in uses))
    return visible


def upward_includes() -> list[str]:
    found = []
    modules = visible_modules()

    def module_of(path: str) -> str:
        return max((name for name in modules if path.startswith(name + "/")), key=len, default="")

    for module, visible in modules.items():
        for source in sorted((ROOT / module).rglob("*.[ch]pp")):
            if module_of(str(source.relative_to(ROOT))) != module:
                continue
            for number, line in enumerate(source.read_text().splitlines(), 1):
                included = re.match(r'#include "(.+/.+)"', line)
                if included and module_of(included[1]) not in visible:
                    found.append(
                        f"{source.relative_to(ROOT)}:{number}: {module} may not include {included[1]}"
                    )
    return found


if __name__ == "__main__":
    sys.exit("\n".join(upward_includes()) or None)
