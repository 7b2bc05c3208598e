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
    for module, visible in visible_modules().items():
        allowed = tuple(name + "/" for name in visible)
        for source in sorted((ROOT / module).rglob("*.[ch]pp")):
            for number, line in enumerate(source.read_text().splitlines(), 1):
                included = re.match(r'#include "(.+/.+)"', line)
                if included and not included[1].startswith(allowed):
                    found.append(
                        f"{source.relative_to(ROOT)}:{number}: {module} may not include {included[1]}"
                    )
    return found


if __name__ == "__main__":
    sys.exit("\n".join(upward_includes()) or None)
