"""The columns for the ledger's states and for use, which most kinds of row have."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import Any

from gputally.model.fleet import Held, State, shown_amount
from gputally.presentation.columns import Column, amount, text
from gputally.presentation.units import PAGE, Notation

# This is the order of tables and bars, with what is held first.
SHORT_TITLES: dict[str, str] = {
    State.ACTIVE: "Active",
    State.IDLE: "Idle",
    State.UNMEASURED: "Unmeas.",
    State.UNHEALTHY: "Unhealthy",
    State.UNAVAILABLE: "Unav.",
    State.STRANDED: "Strand.",
    State.FREE: "Free",
}
STATES = tuple(SHORT_TITLES)


def gpus_in_state(row: Held, state: str) -> float | None:
    return shown_amount(row.states, row.measured_gpus, state)


def part_in_state(states: Mapping[str, float], state: str) -> float | None:
    """This is for a card or a model, which has states and no count of measured GPUs."""
    measured = states.get(State.ACTIVE, 0) + states.get(State.IDLE, 0)
    return shown_amount({state: 0.0, **states}, measured, state)


def present_states(states: Mapping[str, float]) -> dict[str, float]:
    """Gives the states above zero in order. Those that only a newer server knows come last."""
    return {state: states[state] for state in (*STATES, *states) if states.get(state, 0) > 0}


def describe_states(states: Mapping[str, float]) -> str:
    parts = (f"{PAGE.number(gpus)} {state}" for state, gpus in present_states(states).items())
    return ", ".join(parts) or "no GPUs"


def state_keys(states: Iterable[str]) -> list[str]:
    return [f"{state}_gpus" for state in states]


def state_columns(
    states: Iterable[str],
    shown: Collection[str] = (),
    read: Callable[..., float | None] = gpus_in_state,
) -> list[Column]:
    """The console hides those that are not in `shown`."""
    return [
        amount(
            f"{state}_gpus",
            state.capitalize(),
            partial(read, state=state),
            short_title=SHORT_TITLES[state],
            hidden=state not in shown,
            state=state,
        )
        for state in states
    ]


def write_busy(notation: Notation, row: Held, out_of: float) -> str:
    """It is a lower bound if some of the `out_of` GPUs are not measured."""
    figure = notation.number(row.busy_gpus)
    return notation.lower_bound(figure) if row.partly_measured(out_of) else figure


def _busy(out_of: Callable[[Any], float]) -> Column:
    return Column(
        "busy_gpus",
        "Busy",
        lambda row: row.busy_gpus,
        lambda notation, row: write_busy(notation, row, out_of(row)),
    )


LEDGER = text("ledger", "Ledger", lambda row: describe_states(row.states), pictured=True)
ALLOCATED = amount("allocated_gpus", "Allocated", short_title="Alloc.")
BUSY_OF_ALLOCATED = _busy(lambda row: row.allocated_gpus)
BUSY_OF_ALL = _busy(lambda row: row.gpus)
MEASURED = amount("measured_gpus", "Measured", hidden=True)
