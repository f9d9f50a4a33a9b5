# SPDX-License-Identifier: GPL-2.0-or-later
"""What `savail preview --since` costs, on jobs put into MariaDB by SQL."""

import json
import time
from pathlib import Path

from harness import Cluster, ClusterError, cloud, config

from . import client
from .layouts import CORES, MB_PER_CORE
from .savail import FOUND_SOMETHING, Usage

DAYS = 30
USERS = 200
BATCH_STEP = -5
COMPLETED = 3
MEM_PER_CPU = 1 << 63
TABLE = f"slurm_acct_db.{config.BASE['ClusterName']}"


def _sql(cluster: Cluster, statement: str) -> None:
    cluster.run(["mariadb", "--no-defaults", "--socket=/run/database.socket",
                 "slurm_acct_db", "-e", f"set sql_mode=''; {statement}"])


def _insert(cluster: Cluster, table: str, jobs: int,
            **columns: object) -> None:
    """A row for each job, whose number is `seq`."""
    _sql(cluster, f"insert into {TABLE}_{table} (`{'`,`'.join(columns)}`) "
                  f"select {','.join(map(str, columns.values()))} "
                  f"from seq_1_to_{jobs}")


def populate(cluster: Cluster, nodes: int, jobs: int) -> None:
    """Exclusive jobs of four tasks; one in a hundred uses more than that."""
    end = f"{int(time.time())} - 60 - seq * {DAYS * 86400} div {jobs}"
    both = {"job_db_inx": "seq", "state": COMPLETED,
            "time_start": f"{end} - 3600", "time_end": end,
            "nodelist": f"concat('n', 1 + seq % {nodes})", "nodes_alloc": 1,
            "tres_alloc": f"'1={CORES},2={CORES * 1000},4=1'"}
    _insert(cluster, "job_table", jobs, **both, id_job="seq",
            id_user=f"5000 + seq % {USERS}", partition="'main'",
            time_submit=f"{end} - 4000", time_eligible=f"{end} - 4000",
            cpus_req=4, mem_req=MEM_PER_CPU + 1000,
            tres_req="'1=4,2=4000,4=1'", submit_line="'sbatch job.sh'")
    peak = "concat('2=', if(seq % 100, 3000, 5000) << 20)"
    _insert(cluster, "step_table", jobs, **both, id_step=BATCH_STEP,
            task_cnt=1, tres_usage_in_max=peak, tres_usage_in_tot=peak)


def measure(folder: Path, nodes: int, jobs: int) -> Usage:
    with Cluster([f"NodeName=n[1-{nodes}] CPUs={CORES} "
                  f"RealMemory={CORES * MB_PER_CORE} {cloud.NODE}"],
                 settings=cloud.SETTINGS, accounting=True,
                 timeout=3600) as cluster:
        populate(cluster, nodes, jobs)
        stopwatch = client.build(cluster.site, folder, "stopwatch")
        report = cluster.folder / "report.json"
        process = cluster.run([
            str(stopwatch), "sh", "-c",
            f"exec savail preview --json -S now-{DAYS + 1}days >{report}"])
        status, wall, cpu, peak_kb = map(float, process.stdout.split())
        if status > FOUND_SOMETHING:
            raise ClusterError(f"savail failed:\n{process.stderr}")
        total = json.loads(report.read_text())["total"]
        found = total["less"]["requested"], total["killed"]["requested"]
        if found != (jobs, jobs // 100):
            raise ClusterError(f"savail counts {found} as less and killed")
        return Usage(wall, cpu, peak_kb / 1024)
