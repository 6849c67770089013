/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the gate's list of threads up to date through clone and exec. */
#include "bpf/gate.h"

#define CLONE_THREAD 0x10000

const volatile bool follow_threads, follow_children;
__u32 awaited; /* a thread that joins the list when it calls exec */

static __always_inline void set_listed(__u32 tid, bool listed)
{
	__u64 *word = gate_word(tid), bit = 1ULL << tid % 64;

	if (word && listed)
		__sync_fetch_and_or(word, bit);
	else if (word && *word & bit)
		__sync_fetch_and_and(word, ~bit);
}

/* Every new task has its bit written, so a reused id never inherits a dead task's place. */
static __always_inline int follow_clone(__u64 *context)
{
	struct task_struct *child = (struct task_struct *)context[0];
	bool follow = context[1] & CLONE_THREAD ? follow_threads : follow_children;

	set_listed(child->pid, follow && gate_lists((__u32)bpf_get_current_pid_tgid()));
	return 0;
}

/* A thread that calls exec takes over the id of its leader. */
static __always_inline int follow_exec(__u64 *context)
{
	struct task_struct *task = (struct task_struct *)context[0];
	__u32 old = context[1];

	set_listed(task->pid, old == awaited || gate_lists(old));
	if (old == awaited)
		awaited = 0;
	return 0;
}

/*
 * While a task is preempted inside a program, the others of its CPU skip that program, and a child
 * that is missed is missed for good. Running twice does no harm, so each has stand-ins.
 */
#define FOLLOW(number)                        \
	SEC("tp_btf/task_newtask")            \
	int on_clone_##number(__u64 *context) \
	{                                     \
		return follow_clone(context); \
	}                                     \
	SEC("tp_btf/sched_process_exec")      \
	int on_exec_##number(__u64 *context)  \
	{                                     \
		return follow_exec(context);  \
	}

FOLLOW(1)
FOLLOW(2)
FOLLOW(3)

char LICENSE[] SEC("license") = "GPL";
