"""What a careful reader should know about a table before believing a model of it."""

from heartbook.audit import columns, leaks, rows
from heartbook.audit.finding import Finding
from heartbook.data.table import Table

__all__ = ["Finding", "audit", "in_order"]


def audit(table: Table) -> list[Finding]:
    return in_order([*rows.findings(table), *leaks.findings(table), *columns.findings(table)])


def in_order(findings: list[Finding]) -> list[Finding]:
    """Leaks, then what else is serious, then doubts, then plain facts."""
    return sorted(findings, key=lambda it: (it.topic != "leak", not it.serious, not it.cure))
