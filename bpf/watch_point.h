/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One end of a call as the programs see it, and the values that can be read there. */
#pragma once

#include "bpf/gate.h"
#include "bpf/watch.h"

const volatile struct watch_config config;
const volatile struct site site;
struct watch_state state;

/* Places in struct pt_regs, in words. A return has popped its address on x86 but not on arm64.
 * A function's ftrace hook ends at most HOOK_END bytes into it. */
#ifdef __TARGET_ARCH_x86
enum { REG_0 = 14, REG_1 = 13, REG_2 = 12, REG_3 = 11, REG_4 = 9, REG_5 = 8 };
enum { REG_RESULT = 10, REG_SP = 19, POPPED = 8, STORES_IN_ORDER = 1 };
enum { REG_IP = 16, HOOK_END = 9 };
#else
enum { REG_0, REG_1, REG_2, REG_3, REG_4, REG_5 };
enum { REG_RESULT = 0, REG_SP = 31, POPPED = 0, STORES_IN_ORDER = 0 };
enum { REG_IP = 32, HOOK_END = 12 };
#endif

enum hook { HOOK_TRAMPOLINE, HOOK_MULTI, HOOK_PROBE, HOOK_RAW_EVENT, HOOK_EVENT, HOOK_SCHEDULER };

struct point {
	__u64 *context;
	enum hook hook; /* known when compiling */
	bool has_task; /* so is this; where a function ends, the task is seldom needed */
	bool plain; /* and this: no feature is on */
	struct task_struct *task; /* whose call it is */
};

/* The verifier removes the code of a feature that is off, but not the loads that ask about it. */
#define FEATURE(setting) (point->plain ? 0 : (setting))

#define number_of(pointer) distance(pointer, &state)

static __always_inline struct task_struct *point_task(const struct point *point)
{
	return point->has_task ? point->task : bpf_get_current_task_btf();
}

static __always_inline __u32 point_function(const struct point *point)
{
	if (point->hook == HOOK_MULTI || point->hook == HOOK_PROBE)
		return bpf_get_attach_cookie(point->context);
	return config.function;
}

/* The verifier wants each offset into a context to be in the instruction itself. */
#define CONTEXT_WORD(context, index)                          \
	({                                                    \
		__u64 word;                                   \
		asm volatile("%0 = *(u64 *)(%1 + %2)"         \
			     : "=r"(word)                     \
			     : "r"(context), "i"((index)*8)); \
		word;                                         \
	})
#define ARGUMENT_CASE(n)                                                            \
	case n:                                                                     \
		return point->hook == HOOK_PROBE ? CONTEXT_WORD(context, REG_##n) : \
						   CONTEXT_WORD(context, n)

static __always_inline __u64 read_argument(const struct point *point, __u32 number)
{
	__u64 *context = point->context, value = 0;

	if (point->hook == HOOK_TRAMPOLINE || point->hook == HOOK_MULTI) {
		bpf_get_func_arg(context, number, &value);
		return value;
	}
	switch (number) {
		ARGUMENT_CASE(0);
		ARGUMENT_CASE(1);
		ARGUMENT_CASE(2);
		ARGUMENT_CASE(3);
		ARGUMENT_CASE(4);
		ARGUMENT_CASE(5);
	default:
		return 0;
	}
}

static __always_inline __u64 read_result(const struct point *point)
{
	__u64 value = 0;

	if (point->hook == HOOK_PROBE)
		return CONTEXT_WORD(point->context, REG_RESULT);
	bpf_get_func_ret(point->context, &value);
	return value;
}

/* Above a trampoline's caller lie this program, the trampoline, and on most kernels the function. */
static __always_inline __u64 read_caller(const struct point *point)
{
	__u64 frames[2] = { 0 };

	bpf_get_stack(point->context, frames, sizeof(frames), point->hook == HOOK_PROBE ? 0 : 2);
	if (point->hook == HOOK_PROBE || frames[0] - bpf_get_func_ip(point->context) <= 16)
		return frames[1];
	return frames[0];
}

static __always_inline __u64 read_id(struct task_struct *task, bool process)
{
	if (config.pid_level)
		return task_id_at(process ? task->group_leader : task, config.pid_level);
	if (process)
		return task->tgid;
	barrier();
	return task->pid;
}

static __always_inline void read_field(const struct point *point,
				       const volatile struct operand *operand, __u64 value[2])
{
	__u32 place = operand->place;

	if (operand->kind == OPERAND_DYNAMIC_TEXT)
		bpf_probe_read_kernel(&place, sizeof(__u16), (char *)point->context + place);
	if (operand->kind == OPERAND_FIELD)
		bpf_probe_read_kernel(value, sizeof(*value), (char *)point->context + place);
	else
		bpf_probe_read_kernel_str(value, operand->size,
					  (char *)point->context + (place & 0xffff));
}

static __always_inline __u64 errno_of(__u64 value)
{
	return value >= (__u64)-4095 ? value : 0;
}

static __always_inline void read_operand(const struct point *point,
					 const volatile struct operand *operand, __u64 value[2])
{
	bool is_function = point->hook <= HOOK_PROBE;
	__u32 kind = operand->kind, spare = 64 - 8 * operand->size;

	value[0] = value[1] = 0;
	if (kind == OPERAND_ARGUMENT && point->hook <= HOOK_RAW_EVENT)
		value[0] = read_argument(point, operand->place);
	else if (kind == OPERAND_RESULT && is_function)
		value[0] = read_result(point);
	else if (kind >= OPERAND_FIELD && kind <= OPERAND_DYNAMIC_TEXT && point->hook == HOOK_EVENT)
		read_field(point, operand, value);
	else if (kind == OPERAND_COMM)
		task_name(point_task(point), value);
	else if (kind == OPERAND_PID || kind == OPERAND_TID)
		value[0] = read_id(point_task(point), kind == OPERAND_PID);
	else if (kind == OPERAND_CGROUP)
		value[0] = point_task(point)->cgroups->dfl_cgrp->kn->id;
	else if (kind == OPERAND_CPU)
		value[0] = bpf_get_smp_processor_id();
	else if (kind == OPERAND_CALLER && is_function)
		value[0] = read_caller(point);
	else if (kind == OPERAND_FUNCTION)
		value[0] = point_function(point);

	if (kind > OPERAND_FIELD || spare >= 64)
		return;
	value[0] = operand->is_signed ? (__u64)((__s64)(value[0] << spare) >> spare) :
					value[0] << spare >> spare;
	if (operand->meaning == MEANS_ERRNO)
		value[0] = errno_of(value[0]);
	if (!is_function && operand->meaning == MEANS_SYSCALL &&
	    in_compat_syscall(point_task(point)))
		value[0] |= SYSCALL_COMPAT;
}

static __always_inline bool passes_tests(const struct point *point, bool at_end)
{
	for (int i = 0; i < WATCH_TESTS; i++) {
		const volatile struct test *test = &site.tests[i];
		__u64 value[2];
		bool holds;

		if (!FEATURE(test->operand.kind))
			break;
		if (test->operand.at_end != at_end)
			continue;
		read_operand(point, &test->operand, value);
		if (test->form == TEST_RANGE)
			holds = value[0] - test->words[0] <= test->words[1] - test->words[0];
		else if (test->form == TEST_MASK)
			holds = value[0] & test->words[0];
		else
			holds = value[0] == test->words[0] && value[1] == test->words[1];
		if (holds == (bool)test->negated)
			return false;
	}
	return true;
}
