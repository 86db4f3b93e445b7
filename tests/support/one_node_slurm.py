"""A real Slurm of one node, in network and host-name namespaces of its own where only loopback exists."""

import contextlib
import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.waiting import wait_until

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.sock,cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=p Nodes=ALL Default=YES
"""
# Name resolution fails without a second address.
NETWORK = "ip link set lo up && ip addr add 127.0.0.2/8 dev lo && hostname localhost && echo && exec sleep infinity"


def why_impossible():
    missing = [name for name in ("slurmctld", "slurmd", "sbatch", "munged", "ip") if not shutil.which(name)]
    if missing:
        return "needs Slurm, and this machine has no " + ", ".join(missing)
    if os.geteuid() != 0 or subprocess.run(["unshare", "-n", "-u", "true"], check=False).returncode != 0:
        return "needs Slurm, which needs root and namespaces"
    return None


class Cluster:
    def __init__(self, holder, folder):
        self.prefix = ["nsenter", f"--target={holder}", "--net", "--uts", "env", f"SLURM_CONF={folder}/slurm.conf"]

    def call(self, *command):
        return subprocess.run([*self.prefix, *command], capture_output=True, text=True, check=False).stdout


@contextlib.contextmanager
def one_node_slurm():
    with contextlib.ExitStack() as stack:

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.terminate)
            return process

        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "munge.key").write_bytes(secrets.token_bytes(128))
        holder = start("unshare", "-n", "-u", "sh", "-c", NETWORK, stdout=subprocess.PIPE)
        assert holder.stdout.readline()
        cluster = Cluster(holder.pid, folder)
        files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed"}
        start(*cluster.prefix, "munged", "-F", "-f", *(f"--{flag}={folder}/munge.{end}" for flag, end in files.items()))
        wait_until((folder / "munge.sock").exists)
        for daemon in ("slurmctld", "slurmd"):
            start(*cluster.prefix, daemon, "-D")
        wait_until(lambda: cluster.call("sinfo", "--noheader", "--format=%t").strip() == "idle")
        try:
            yield cluster
        finally:
            cluster.call("scancel", "--partition=p")
            wait_until(lambda: not cluster.call("squeue", "--noheader"))
