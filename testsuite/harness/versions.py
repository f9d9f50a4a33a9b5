# SPDX-License-Identifier: GPL-2.0-or-later
"""Everything in the harness that depends on Slurm's version."""

Version = tuple[int, ...]


def no_cgroup_plugin(version: Version) -> str:
    """Before 24.05 it cannot be disabled, but v1 is idle until it is used."""
    return "cgroup/v1" if version < (24, 5) else "disabled"


def allocated_tres_field(version: Version) -> str:
    """The key of a job's allocated TRES in `scontrol show job`."""
    return "TRES" if version < (23, 2) else "AllocTRES"


def needs_slurmdbd(version: Version) -> bool:
    """Without it, the main scheduler finds every account invalid."""
    return (23, 11) <= version <= (24, 5)


def forecast_takes_most_nodes(version: Version) -> bool:
    """--test-only gives a job with -n and no -N as many nodes as it can."""
    return version >= (26, 5)


def keeps_arbitrary_node_list(version: Version) -> bool:
    """The controller keeps the repeats that give each node's tasks."""
    return version >= (23, 11)


def srun_inherits_cpus_per_task(version: Version) -> bool:
    return version >= (23, 11)


def update_of_c_raises_cpus(version: Version) -> bool:
    """After scontrol update CPUsPerTask=, every task needs its CPUs."""
    return version >= (24, 11)


def narrows_steps_by_gpus(version: Version) -> bool:
    """A step with --gpus keeps to the first nodes that have so many."""
    return version >= (23, 2)


def drops_efficiency_cores(version: Version) -> bool:
    return version >= (23, 2)


def has_extra_constraints(version: Version) -> bool:
    return version >= (23, 11)


def has_block_topology(version: Version) -> bool:
    """With --segment."""
    return version >= (24, 5)


def whole_node_counts_one_thread(version: Version) -> bool:
    """cons_tres lets --exclusive --threads-per-core=1 join a running job."""
    return version < (23, 11)


def ntasks_per_node_fixes_task_count(version: Version) -> bool:
    """Without -n, a job gets the tasks of its least number of nodes."""
    return version < (23, 2)


def forecast_can_be_shortened(version: Version) -> bool:
    """From 25.05 a forecast no longer tells which job's end it waited for."""
    return version < (25, 5)


def plugin_checks_max_mem_per_node(version: Version) -> bool:
    """Before 24.11, Slurm's check of a whole-node job cannot be taken over."""
    return version >= (24, 11)


def plugin_sees_steps_start(version: Version) -> bool:
    """25.05 removed select_p_step_start()."""
    return version < (25, 5)


def spread_job_crashes_with_gpus(version: Version) -> bool:
    """Slurm's own topology code does, if the job has a total of GPUs."""
    return (24, 5) <= version < (25, 5)


def plugin_adds_to_config(version: Version) -> bool:
    """25.05 removed select_p_get_info_from_plugin()."""
    return version < (25, 5)


def state_names_plugin(version: Version) -> bool:
    """Saved jobs carry the select plugin's own id."""
    return version < (25, 5)


def lists_each_nodes_jobs(version: Version) -> bool:
    """cons_tres then asks whether a node's jobs share, not their partition."""
    return version >= (23, 11)


def lists_a_requeued_job(version: Version) -> bool:
    """If it was suspended. cons_tres later reads its freed record."""
    return (23, 11) <= version < (26, 5)


def stop_can_crash(version: Version) -> bool:
    """Or a reconfigure: Slurm saves an array through an unloaded plugin."""
    return version == (25, 5)


def sums_components_at_submission(version: Version) -> bool:
    """Against group limits, with --mem=0 as the first node's memory."""
    return version >= (26, 5)


def holds_a_job_that_its_reservation_cannot_fit(version: Version) -> bool:
    return version < (24, 11)


def task_count_limits_nodes(version: Version) -> bool:
    """A job with no -N gets no more nodes than the tasks that it implies."""
    return version >= (26, 5)


def one_task_per_core_needs_threads(version: Version) -> bool:
    """cons_tres refuses --ntasks-per-core=1 across unlike thread counts."""
    return version >= (25, 11)


def has_max_tres_gres(version: Version) -> bool:
    return version >= (25, 5)


def has_exclusive_topo(version: Version) -> bool:
    return version >= (24, 11)


def has_topology_yaml(version: Version) -> bool:
    return version >= (25, 5)


def has_slurmd_spec_override(version: Version) -> bool:
    return version >= (25, 5)


def loads_every_select_plugin(version: Version) -> bool:
    """And stops at two with the same id."""
    return version < (25, 5)


def core_reservations_need_the_name(version: Version) -> bool:
    """scontrol takes CoreCnt only with "cons_tres" in SelectType."""
    return version < (23, 11)


def partitions_zero_default_inherits(version: Version) -> bool:
    """Its DefMemPerCPU=0 then means the cluster's default."""
    return version >= (25, 5)


def forgets_a_job_resumed_after_reconfigure(version: Version) -> bool:
    """cons_tres then starts an exclusive job beside it."""
    return (23, 11) <= version < (26, 5)


def turning_gang_off_resumes_victims(version: Version) -> bool:
    """Under cons_tres they then run beside their preemptors."""
    return version < (23, 11)


def qos_suspends_an_exclusive_job(version: Version) -> bool:
    """cons_tres does, even in a partition without OverSubscribe=FORCE."""
    return version >= (24, 11)


def overfills_a_node_with_gpus_per_task(version: Version) -> bool:
    """cons_tres puts more tasks there than --mem-per-gpu has room for."""
    return version < (23, 2)


def step_counts_tasks_by_threads(version: Version) -> bool:
    """Earlier, a sized job's tasks each need whole cores on a node."""
    return version >= (24, 5)


def node_range_passes_over_a_small_node(version: Version) -> bool:
    """Later, cons_tres never starts a job whose first node lacks memory."""
    return version < (23, 2)


def update_of_n_leaves_one_nodes_tasks(version: Version) -> bool:
    """If the job has --ntasks-per-node, and under cons_tres too."""
    return version == (23, 2)


def one_node_needs_no_switch(version: Version) -> bool:
    """A job with -N1 may have a node that topology.conf leaves out."""
    return version >= (26, 5)


def resizes_memory(version: Version) -> bool:
    """A running job's memory can be lowered."""
    return version >= (26, 5)


def has_node_parameters(version: Version) -> bool:
    """A node may have SlurmdParameters of its own."""
    return version >= (25, 11)


def tasks_imply_most_nodes(version: Version) -> bool:
    """A job with -n and no -N counts as one of up to so many nodes."""
    return version >= (26, 5)


def dealing_tasks_can_fail(version: Version) -> bool:
    """Earlier, cons_tres put more tasks on a node than it had CPUs for."""
    return version >= (24, 11)


def has_shortlists_by_default(version: Version) -> bool:
    """A series that has not been released needs cons_avail_shortlist."""
    return version <= (26, 5)


def cons_tres_forgets_exclusive(version: Version, after: str) -> bool:
    """After a "restart" or a "reconfigure", it lets a job join one."""
    return (version == (23, 11) or version >= (26, 5) or
            (version, after) == ((23, 2), "restart"))
