"""Where the stored samples are. Each was saved by a release, and is never rewritten."""

from build import ROOT

BLEND_SAMPLES = ROOT / "tests/blender/samples"
SCENARIO_SAMPLES = ROOT / "tests/core/samples"
