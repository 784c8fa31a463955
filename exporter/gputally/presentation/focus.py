"""A statement in the columns of FOCUS 1.2, the FinOps Foundation's format for billing data."""

import json
import re
from datetime import UTC, datetime
from decimal import Decimal
from operator import itemgetter
from urllib.parse import urlencode

from gputally.history.period import BadRequestError
from gputally.history.statement import Account, Charge, Statement, StatementLine
from gputally.presentation.columns import text
from gputally.presentation.exports import as_csv
from gputally.presentation.reports import row_name

_UNIT = "GPU-Hours"
_COSTS = ("BilledCost", "ContractedCost", "EffectiveCost", "ListCost")
# For a service inside one company, FOCUS wants the service's own name as each of the last three.
_NAMES_OF_PROVIDER = (
    *("BillingAccountId", "BillingAccountName"),
    *("InvoiceIssuerName", "ProviderName", "PublisherName"),
)
# FOCUS's own columns come first, and ours have the prefix that it prescribes.
_COLUMNS = (
    *sorted((
        *_COSTS, *_NAMES_OF_PROVIDER, "BillingCurrency", "BillingPeriodEnd", "BillingPeriodStart",
        "ChargeCategory", "ChargeClass", "ChargeDescription", "ChargeFrequency", "ChargePeriodEnd",
        "ChargePeriodStart", "ConsumedQuantity", "ConsumedUnit", "PricingQuantity", "PricingUnit",
        "ResourceId", "ResourceName", "ResourceType", "ServiceCategory", "ServiceName",
        "ServiceSubcategory", "SubAccountId", "SubAccountName", "Tags",
    )),
    "x_Charge", "x_Cluster", "x_Complete", "x_Coverage", "x_IdleCost", "x_IdleQuantity",
    "x_Simulated", "x_UnmeasuredQuantity",
)  # fmt: skip


def check_for_focus(currency: str, provider: str) -> None:
    if not re.fullmatch(r"[A-Za-z]{3}", currency):
        raise BadRequestError(
            "FOCUS needs a currency's three-letter code: set `currency` in the configuration file"
            " to one such as USD, EUR or CNY"
        )
    if not provider.strip():
        raise BadRequestError("FOCUS needs the provider's name")


def as_focus(statement: Statement, provider: str) -> bytes:
    """Leaves out lines with no price, since FOCUS allows neither an empty cost nor a false 0."""
    check_for_focus(statement.currency, provider)
    rows = [
        _row(statement, account, line, provider)
        for account in statement.accounts
        for line in account.lines
        if line.cost is not None
    ]
    return as_csv([text(key, key, itemgetter(key)) for key in _COLUMNS], rows)


def _row(
    statement: Statement, account: Account, line: StatementLine, provider: str
) -> dict[str, str | None]:
    # A share of what nobody held is an adjustment, so that it adds nothing to the hours consumed.
    used = line.charge is Charge.ALLOCATED
    tags = {name: value for name, value in account.labels.items() if value}
    what = "GPUs allocated" if used else "Share of the unallocated GPUs"
    return {
        **dict.fromkeys(_COSTS, _decimal(line.cost)),
        **dict.fromkeys(_NAMES_OF_PROVIDER, provider),
        "BillingCurrency": statement.currency.upper(),
        "BillingPeriodStart": _utc(statement.since),
        "BillingPeriodEnd": _utc(statement.month_end),
        "ChargeCategory": "Usage" if used else "Adjustment",
        "ChargeClass": None,
        "ChargeDescription": f"{what} in pool {line.pool}",
        "ChargeFrequency": "Usage-Based",
        "ChargePeriodStart": _utc(statement.since),
        "ChargePeriodEnd": _utc(statement.until),
        "ConsumedQuantity": _decimal(line.gpu_hours) if used else None,
        "ConsumedUnit": _UNIT if used else None,
        "PricingQuantity": _decimal(line.priced_gpu_hours),
        "PricingUnit": _UNIT if used else None,
        "ResourceId": f"{line.cluster}/{line.pool}".removeprefix("/"),
        "ResourceName": line.pool,
        "ResourceType": "GPU Pool",
        "ServiceCategory": "Compute",
        "ServiceName": "Kubernetes GPUs",
        "ServiceSubcategory": "Containers",
        "SubAccountId": urlencode(tags) or None,
        "SubAccountName": row_name(statement.by, account.labels) if tags else None,
        "Tags": json.dumps(tags, ensure_ascii=False) if tags else None,
        "x_Charge": line.charge.capitalize(),
        "x_Cluster": line.cluster or None,
        "x_Complete": json.dumps(statement.complete and line.all_priced),
        "x_Coverage": _decimal(statement.coverage[line.cluster]),
        "x_IdleCost": _decimal(line.idle_cost),
        "x_IdleQuantity": _decimal(line.idle_gpu_hours),
        "x_Simulated": json.dumps(statement.simulated),
        "x_UnmeasuredQuantity": _decimal(line.unmeasured_gpu_hours),
    }


def _decimal(amount: float | None) -> str | None:
    """Keeps every digit. Python's own exponents, as in 1e-05, are not of FOCUS's form."""
    return None if amount is None else f"{Decimal(repr(amount)):f}"


def _utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
