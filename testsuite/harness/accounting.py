# SPDX-License-Identifier: GPL-2.0-or-later
"""A private MariaDB and slurmdbd, with their data in memory."""

import shutil

from . import config
from .errors import Unavailable
from .running import Running
from .sandbox import HOSTNAME, SYSTEM_PATH

DATABASE_OPTIONS = [
    "--no-defaults", "--datadir=/run/database", "--tmpdir=/run",
    "--innodb-log-file-size=8M", "--innodb-buffer-pool-size=32M",
    "--innodb-use-native-aio=0", "--innodb-flush-method=fsync",
]
DATABASE_PORT = 3306
SLURMDBD_PORT = 6819


def start(cluster: Running) -> None:
    slurmdbd = cluster.site.sbindir / "slurmdbd"
    for program in ("mariadbd", str(slurmdbd)):
        if not shutil.which(program, path=SYSTEM_PATH):
            raise Unavailable(f"accounting needs {program}")
    cluster.run(["mariadb-install-db", *DATABASE_OPTIONS, "--skip-test-db"])
    cluster.start_daemon(
        "mariadbd", ["mariadbd", *DATABASE_OPTIONS, "--user=root",
                     "--socket=/run/database.socket", "--skip-grant-tables",
                     "--bind-address=127.0.0.1"])
    cluster.wait_for_port(DATABASE_PORT)
    cluster.run("mariadb --no-defaults --socket=/run/database.socket "
                "-e 'create database slurm_acct_db'")
    cluster.write("slurmdbd.conf", config.key_lines({
        "DbdHost": HOSTNAME,
        "SlurmUser": "root",
        "PidFile": "/run/slurmdbd.pid",
        "LogFile": f"{cluster.folder}/slurmdbd.log",
        "StorageType": "accounting_storage/mysql",
        "StorageHost": "127.0.0.1",
        "StorageUser": "root",
    })).chmod(0o600)
    cluster.start_daemon("slurmdbd", [str(slurmdbd), "-D"])
    cluster.wait_for_port(SLURMDBD_PORT)
    cluster.sacctmgr(f"add cluster {config.BASE['ClusterName']}")
