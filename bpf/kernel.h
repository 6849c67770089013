/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The few members of the kernel's structures that the programs read; libbpf finds their offsets. */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct kernfs_node {
	__u64 id;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct cgroup {
	struct cgroup_subsys_state self;
	struct kernfs_node *kn;
};

struct css_set {
	struct cgroup *dfl_cgrp;
};

struct upid {
	int nr;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct thread_info {
	unsigned long flags;
	__u32 status; /* x86 */
	__u64 preempt_count; /* arm64 */
};

struct task_struct {
	struct thread_info thread_info;
	int pid, tgid;
	unsigned int in_iowait : 1;
	char comm[16] __attribute__((aligned(8)));
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct css_set *cgroups;
};

#pragma clang attribute pop

/* The verifier allows no arithmetic on a pointer, but the distance between two is a number. */
static __always_inline __u64 distance(const void *pointer, const void *origin)
{
	__u64 number = (__u64)pointer;

	asm("%0 -= %1" : "+r"(number) : "r"(origin));
	return number;
}

static __always_inline bool in_compat_syscall(struct task_struct *task)
{
#ifdef __TARGET_ARCH_x86
	return task->thread_info.status & 0x2; /* TS_COMPAT */
#else
	return task->thread_info.flags & 1 << 22; /* TIF_32BIT */
#endif
}

/* The bytes after a name's end may be left from an older one, so they are cleared. */
static __always_inline void task_name(struct task_struct *task, __u64 name[2])
{
	const __u64 ones = 0x0101010101010101;
	__u64 first = ((__u64 *)task->comm)[0], second = ((__u64 *)task->comm)[1];
	__u64 first_end = (first - ones) & ~first & ones << 7;
	__u64 second_end = (second - ones) & ~second & ones << 7;

	name[0] = first & (first_end ^ (first_end - 1));
	name[1] = first_end ? 0 : second & (second_end ^ (second_end - 1));
}

/* A task's id in the pid namespace at `level`, or 0 if it lives further out. */
static __always_inline __u32 task_id_at(struct task_struct *task, __u32 level)
{
	struct pid *pid = task->thread_pid;
	void *entry = NULL;
	__u32 id = 0;

	/* Through memory, because the verifier allows no sum of a typed pointer and a variable. */
	bpf_probe_read_kernel(&entry, sizeof(entry), &task->thread_pid);
	if (level <= pid->level)
		bpf_probe_read_kernel(&id, sizeof(id),
				      (char *)entry + bpf_core_field_offset(pid->numbers) +
					      (__u64)level * bpf_core_type_size(struct upid));
	return id;
}
