"""Cluster dumps that real schedulers wrote. tests/data/schedulers/README.md describes them."""

import json

from tests.support.tiers import DATA

SCHEDULER_DUMPS = DATA / "schedulers"
EXPECTED = json.loads((SCHEDULER_DUMPS / "expected.json").read_text())
