/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the graph's programs learn their context, and the values of a call. */
#pragma once

#include <asm/ptrace.h>

#include "bpf/graph_shared.h"
#include "bpf/kernel.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

/* The suffix keeps these apart from the other programs' views of the same structures. */
struct qstr___graph {
	const char *name;
};

struct dentry___graph {
	struct qstr___graph d_name;
};

struct path___graph {
	struct dentry___graph *dentry;
};

struct file___graph {
	struct path___graph f_path;
};

struct filename___graph {
	const char *name;
};

struct pcpu_hot {
	int preempt_count;
};

#pragma clang attribute pop

#define SOFTIRQ_OFFSET 0x100

/* Kernels that have this variable keep a further count below that of hard interrupts. */
extern const unsigned long local_interrupt_disable_state __ksym __weak;

#ifdef __TARGET_ARCH_x86
extern const int __preempt_count __ksym __weak;
extern const struct pcpu_hot pcpu_hot __ksym __weak;

static __always_inline __u32 preempt_count(struct task_struct *task)
{
	if (&__preempt_count)
		return *(int *)bpf_this_cpu_ptr(&__preempt_count);
	if (bpf_core_field_exists(pcpu_hot.preempt_count))
		return ((struct pcpu_hot *)bpf_this_cpu_ptr(&pcpu_hot))->preempt_count;
	return 0;
}

#define probe_frame(context) (((struct pt_regs *)(context))->rsp)
#define probe_result(context) (((struct pt_regs *)(context))->rax)

#define probe_returns(context) ((void *)probe_frame(context))
/* A trampoline keeps the result and the frame pointer between its arguments and its return. */
#define trampoline_returns(address, context) \
	((void *)((address) + 8 * (bpf_get_func_arg_cnt(context) + 2)))

static __always_inline void probe_arguments(const struct pt_regs *regs, __u64 *values)
{
	values[0] = regs->rdi;
	values[1] = regs->rsi;
	values[2] = regs->rdx;
	values[3] = regs->rcx;
	values[4] = regs->r8;
	values[5] = regs->r9;
}
#else
static __always_inline __u32 preempt_count(struct task_struct *task)
{
	return task->thread_info.preempt_count;
}

#define probe_frame(context) (((struct user_pt_regs *)(context))->sp)
#define probe_result(context) (((struct user_pt_regs *)(context))->regs[0])

#define probe_returns(context) (&((struct user_pt_regs *)(context))->regs[30])
#define trampoline_returns(address, context) NULL

static __always_inline void probe_arguments(const struct user_pt_regs *regs, __u64 *values)
{
#pragma unroll
	for (int i = 0; i < GRAPH_ARGUMENTS; i++)
		values[i] = regs->regs[i];
}
#endif

static __always_inline __u32 current_context(struct task_struct *task)
{
	__u32 hard = &local_interrupt_disable_state ? 0x1f000000 : 0x00ff0000;
	__u32 count = preempt_count(task);

	if (likely(!(count & (hard | SOFTIRQ_OFFSET))))
		return 0;
	return (count & hard ? GRAPH_HARDIRQ : 0) | (count & SOFTIRQ_OFFSET ? GRAPH_SOFTIRQ : 0);
}

static __always_inline bool read_string(char *text, enum graph_string kind, __u64 argument)
{
	const void *pointer = (const void *)argument;

	if (kind == STRING_FILENAME)
		pointer = BPF_CORE_READ((struct filename___graph *)pointer, name);
	else if (kind == STRING_QSTR)
		pointer = BPF_CORE_READ((struct qstr___graph *)pointer, name);
	else if (kind == STRING_DENTRY)
		pointer = BPF_CORE_READ((struct dentry___graph *)pointer, d_name.name);
	else if (kind == STRING_PATH)
		pointer = BPF_CORE_READ((struct path___graph *)pointer, dentry, d_name.name);
	else if (kind == STRING_FILE)
		pointer = BPF_CORE_READ((struct file___graph *)pointer, f_path.dentry, d_name.name);
	if ((__s64)pointer < 0)
		return bpf_probe_read_kernel_str(text, GRAPH_STRING_SIZE, pointer) > 0;
	return pointer && bpf_probe_read_user_str(text, GRAPH_STRING_SIZE, pointer) > 0;
}
