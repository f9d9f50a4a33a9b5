# SPDX-License-Identifier: GPL-2.0-or-later
"""Fixtures that hand out clusters, and check them after every test."""

import re
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("support")

from support import bring_up  # noqa: E402

CLUSTERS_KEPT = 6
# From 23.11, cons_tres places jobs differently on a node for good once such a
# partition has used it. One test would then change the outcome of the next.
MANY_ROWS = re.compile(r"OverSubscribe=(?!NO|EXCLUSIVE|FORCE:1\b)")


@pytest.hookimpl(tryfirst=True)  # before xdist reads the marks
def pytest_collection_modifyitems(items):
    """Give one worker the tests that are likely to share their clusters."""
    for item in items:
        if "shared" in item.fixturenames and \
                not item.get_closest_marker("xdist_group"):
            params = item.callspec.params if hasattr(item, "callspec") else {}
            select = params.get("select", "cons_avail")
            item.add_marker(
                pytest.mark.xdist_group(f"{item.path.stem}-{select}"))


@pytest.fixture(params=["cons_tres", "cons_avail"])
def select(request):
    """Runs a test under each plugin."""
    return request.param


@pytest.fixture
def expect(select):
    """Chooses the value that is right for the plugin under test."""
    return lambda cons_tres, cons_avail: (
        cons_tres if select == "cons_tres" else cons_avail)


@pytest.fixture
def private():
    """Takes Cluster's arguments; the test may do anything to the cluster."""
    with ExitStack() as stack:
        yield lambda *args, **kwargs: bring_up(stack, *args, **kwargs)


@pytest.fixture(scope="session")
def pool():
    """Idle clusters by their arguments, the longest unused first."""
    idle = {}
    yield idle
    for _, stack in idle.values():
        stack.close()


@pytest.fixture
def shared(pool):
    """Like `private`, but reuses clusters: change nothing except jobs."""
    def give_back(key, cluster, stack):
        with stack:  # a cluster that fails these checks is not used again
            cluster.cancel_all()
            cluster.check_health()
            assert cluster.alloc_mem() == {}
            pool[key] = cluster, stack.pop_all()
        if len(pool) > CLUSTERS_KEPT:
            pool.pop(next(iter(pool)))[1].close()

    def borrow(*args, **kwargs):
        key = repr((args, sorted(kwargs.items())))
        assert not MANY_ROWS.search(key), "this test needs `private`"
        if key not in pool:
            stack = ExitStack()
            pool[key] = bring_up(stack, *args, **kwargs), stack
        cluster, stack = pool.pop(key)
        borrowed.callback(give_back, key, cluster, stack)
        return cluster

    with ExitStack() as borrowed:
        yield borrow
