/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings of the target gate, shared by bpf/gate.h and kernel/gate.c. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

#define GATE_TASK_WORDS ((1 << 22) / 64) /* a bit for each possible thread id */
#define GATE_CPU_WORDS 128
#define GATE_CGROUP_DEPTH 32

struct gate_config {
	__u32 self; /* the process whose threads never count */
	bool narrow; /* any of the following is set */
	bool by_task, by_cpu;
	__u64 cgroup; /* its id, or 0 */
	__u64 comm[2]; /* or zeros */
	__u64 cpus[GATE_CPU_WORDS];
};
