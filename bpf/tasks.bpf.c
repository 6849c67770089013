/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists each thread of the reader's pid namespace as its local id, its global id, and the level of
 * that namespace. */
#include "bpf/kernel.h"

struct bpf_iter_meta {
	struct seq_file *seq;
} __attribute__((preserve_access_index));

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
} __attribute__((preserve_access_index));

SEC("iter/task")
int list_task(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	__u32 ids[3];

	if (!task)
		return 0;
	ids[2] = bpf_get_current_task_btf()->thread_pid->level;
	ids[0] = task_id_at(task, ids[2]);
	ids[1] = task->pid;
	bpf_seq_write(context->meta->seq, ids, sizeof(ids));
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
