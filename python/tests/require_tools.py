"""A plugin: with SHARDLENS_REQUIRE_TOOLS set, a test that lacks a tool fails."""

import os

import pytest


def _fail_if_skipped(report, optional=False):
    if "SHARDLENS_REQUIRE_TOOLS" not in os.environ or hasattr(report, "wasxfail"):
        return report
    # The shared data is not a tool: no machine can install it.
    if report.skipped and not optional and "shared" not in report.longrepr[2].lower():
        report.outcome = "failed"
        report.longrepr = f"SHARDLENS_REQUIRE_TOOLS is set: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item.get_closest_marker("optional") is not None)
