import json

import yaml

from tests.support.tiers import ROOT

FIXTURES = ROOT / "fixtures"


class Editable:
    """A copy of a fixture that a test changes while it plays."""

    def __init__(self, source, path):
        """`source` is a file of fixtures/, or YAML text for a fixture or for one node."""
        text = (FIXTURES / source).read_text() if source.endswith(".yaml") else source
        data = json.loads(json.dumps(yaml.safe_load(text)))  # unties YAML's anchors
        self.data = data if "nodes" in data else {"nodes": [{"name": "n1"} | data]}
        self.data = {"version": 1, "clock": 0} | self.data
        self.path = path
        self.save()

    @property
    def node(self):
        return self.data["nodes"][0]

    def save(self, **changes):
        self.data |= changes
        new = self.path.with_suffix(".new")
        new.write_text(json.dumps(self.data))
        new.replace(self.path)
