"""Advice in a caller's own words, for the command, the route and the page."""

from gputally.config.settings import Config
from gputally.history.advice.advice import AdviceList
from gputally.history.advice.advising import AdviceRequest, Ranking, advise
from gputally.history.building import Progress
from gputally.history.period import BadRequestError, Period
from gputally.history.records.questions import Parameters, Question


def _advice(
    asked: Parameters, period: Period, config: Config, _: float, progress: Progress | None
) -> AdviceList:
    ranking = asked["rank"].lower().replace("-", "_")
    if ranking not in set(Ranking):
        raise BadRequestError(f"advice is ranked by gpu-hours or by cost, not by {asked['rank']!r}")
    request = AdviceRequest(period, Ranking(ranking), asked["namespace"], asked["cluster"])
    return advise(request, config, progress)


ADVICE = Question(
    "advice", AdviceList, {"since": "7d", "rank": "gpu-hours", "namespace": ""}, _advice
)
