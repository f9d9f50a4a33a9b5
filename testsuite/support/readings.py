# SPDX-License-Identifier: GPL-2.0-or-later
"""Two nodes, of which the one that jobs prefer has lost memory."""

import json
import time

from support import nodes

LIVE = "cons_avail_live_memory"
USABLE = 64337
MAX_AGE = 900
NODES = [nodes("a1", USABLE, extra="Weight=1 Gres=gpu:2"),
         nodes("a2", USABLE, extra="Weight=2 Gres=gpu:2")]
GRES = ["NodeName=a1 Name=gpu File=a[0-1]", "NodeName=a2 Name=gpu File=b[0-1]"]


def released_reading(age=0):
    """Byte for byte as a savail that knew no lost_mb wrote it."""
    return (f'{{"savail":{{"version":1,"time":{int(time.time()) - age},'
            '"mem_available_mb":20000,"estimated":false,"short":true}}')


def reading(lost=USABLE - 20000, age=0, **others):
    extra = json.loads(released_reading(age=age))
    extra["savail"]["lost_mb"] = lost
    return json.dumps({**extra, **others})


def publish(cluster, extra, node="a1"):
    cluster.run(["scontrol", "update", f"NodeName={node}", f"Extra={extra}"])


def lossy_cluster(fixture, *options, settings=(), **arguments):
    cluster = fixture(
        NODES, gres=GRES, **arguments, settings={
            "SchedulerParameters": ",".join([*options, "bf_interval=1",
                                             "sched_interval=1"]),
            **dict(settings)})
    publish(cluster, "", "a2")
    publish(cluster, reading())
    return cluster
