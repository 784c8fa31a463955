"""What both servers say of themselves."""

from gputally.metrics.metric import Section

OWN = Section("gputally itself", "node")

BUILD_INFO = OWN.declare("build_info", "The version of gputally.", "version")
SIMULATED = OWN.declare("simulated", "1 if any of the data comes from a simulation.")
SOURCE_UP = OWN.declare(
    "source_up", "1 if this input is being read. What depends on one at 0 is absent.", "source"
)
SNAPSHOT_TIME = OWN.declare(
    "snapshot_timestamp_seconds",
    "When the served figures were collected, in the background. Their age is time() less this.",
)
CYCLE_DURATION = OWN.declare("cycle_duration_seconds", "How long the last collection took.")
