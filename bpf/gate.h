/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The target gate: whether a task's calls count. Tests that the spec does not ask for cost nothing. */
#pragma once

#include "bpf/gate_config.h"
#include "bpf/kernel.h"

const volatile struct gate_config gate;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1); /* GATE_TASK_WORDS when it is in use */
	__type(key, __u32);
	__type(value, __u64);
} gate_tasks SEC(".maps");

static __always_inline __u64 *gate_word(__u32 tid)
{
	__u32 index = tid / 64;

	return bpf_map_lookup_elem(&gate_tasks, &index);
}

static __always_inline bool gate_lists(__u32 tid)
{
	__u64 *word = gate_word(tid);

	return word && *word >> tid % 64 & 1;
}

static __always_inline bool gate_in_cgroup(struct task_struct *task)
{
	struct cgroup *cgroup = task->cgroups->dfl_cgrp;

	for (int depth = 0; depth < GATE_CGROUP_DEPTH; depth++) {
		struct cgroup_subsys_state *parent = cgroup->self.parent;

		if (cgroup->kn->id == gate.cgroup)
			return true;
		if (!parent)
			break;
		cgroup = parent->cgroup;
	}
	return false;
}

static __always_inline bool gate_admits(struct task_struct *task)
{
	if (unlikely((__u32)task->tgid == gate.self))
		return false;
	if (likely(!gate.narrow))
		return true;
	if (gate.by_task && !gate_lists(task->pid))
		return false;
	if (gate.by_cpu) {
		__u64 cpu = bpf_get_smp_processor_id();

		if (!(gate.cpus[cpu / 64 % GATE_CPU_WORDS] >> cpu % 64 & 1))
			return false;
	}
	if (gate.comm[0]) {
		__u64 name[2];

		task_name(task, name);
		if (name[0] != gate.comm[0] || name[1] != gate.comm[1])
			return false;
	}
	return !gate.cgroup || gate_in_cgroup(task);
}
