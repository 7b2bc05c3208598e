"""Where things are in the repository."""

from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CATALOG = ROOT / "scenarios" / "catalog"
GENERATED = HERE / "generated"
HAND_WRITTEN = HERE / "scenarios"
RECORDINGS = HERE / "recordings"
FIDELITY_PAGE = ROOT / "docs" / "fidelity.md"
INSTALLATIONS = ROOT / "build" / "kafka"
DEFAULT_KSIM = ROOT / "build" / "release" / "ksim"
