"""A real Slurm of one node, in namespaces of its own: it has only loopback, and can signal no other process."""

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
NETWORK = "ip link set lo up && ip addr add 127.0.0.2/8 dev lo && hostname localhost && echo && read -r never"
UNSHARE = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]


def why_impossible():
    missing = [name for name in ("slurmctld", "slurmd", "sbatch", "munged", "ip") if not shutil.which(name)]
    if missing:
        return "needs Slurm, and this machine has no " + ", ".join(missing)
    if os.geteuid() != 0 or subprocess.run([*UNSHARE, "true"], check=False).returncode != 0:
        return "needs Slurm, which needs root and namespaces"
    return None


class Cluster:
    def __init__(self, holder, folder):
        spaces = ["--net", "--uts", "--mount", f"--pid=/proc/{holder}/ns/pid_for_children", "--wd=."]
        self.prefix = ["nsenter", f"--target={holder}", *spaces, "env", f"SLURM_CONF={folder}/slurm.conf"]

    def call(self, *command):
        return subprocess.run([*self.prefix, *command], capture_output=True, text=True, check=False).stdout


@contextlib.contextmanager
def one_node_slurm():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "munge.key").write_bytes(secrets.token_bytes(128))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holder = stack.enter_context(subprocess.Popen([*UNSHARE, "sh", "-c", NETWORK], **pipes))

        def start(*command):
            stack.enter_context(subprocess.Popen(command))
            # The end of the namespace's first process ends all the others.
            stack.callback(holder.stdin.close)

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
