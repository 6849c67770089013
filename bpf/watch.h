/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings and the memory of one BPF watch, shared by its programs and its reader. */
#pragma once

#include <stdbool.h>

#include "bpf/bucket.h"

#define WATCH_SLOT_BITS 12
#define WATCH_SLOTS (1 << WATCH_SLOT_BITS)
#define WATCH_SPILL 131072 /* calls in flight beyond those that found their slot free */
#define WATCH_PARTS 1024 /* part 0 is the total, or with a breakdown "other" */
#define WATCH_TESTS 4
#define WATCH_ARGUMENTS 6
#define WATCH_FRAMES 32
#define WATCH_STACKS 4096

/* What the kernel hands over, so that model/call.h has enough to choose from. */
#define WATCH_SLOWEST 32
#define WATCH_PER_OCTAVE 4
#define WATCH_FAILED 32

enum operand_kind {
	OPERAND_NONE,
	OPERAND_ARGUMENT, /* `place` is its number */
	OPERAND_RESULT,
	OPERAND_FIELD, /* `place` is its offset in the event's record, as for the next two */
	OPERAND_TEXT,
	OPERAND_DYNAMIC_TEXT,
	OPERAND_COMM,
	OPERAND_PID,
	OPERAND_TID,
	OPERAND_CGROUP,
	OPERAND_CPU,
	OPERAND_CALLER,
	OPERAND_FUNCTION,
};

enum operand_meaning {
	MEANS_NUMBER,
	MEANS_ERRNO, /* all that is no error becomes 0 */
	MEANS_SYSCALL, /* 32-bit programs have numbers of their own, which get SYSCALL_COMPAT */
};

#define SYSCALL_COMPAT (1 << 16)

/* Something to read at one end of a call. A text takes two words, and a number the first. */
struct operand {
	__u8 kind, size;
	bool is_signed, at_end;
	__u8 meaning;
	bool in_ranges; /* a breakdown rounds it down to a power of two */
	__u16 place;
};

enum test_form {
	TEST_RANGE, /* from words[0] to words[1], wrapping around */
	TEST_MASK,
	TEST_TEXT,
};

struct test {
	struct operand operand;
	__u32 form, negated;
	__u64 words[2];
};

/* What differs from one hooked function to another. */
struct site {
	struct operand by, result, match[2], arguments[WATCH_ARGUMENTS];
	struct test tests[WATCH_TESTS];
};

struct watch_config {
	__u64 linear_range, linear_min, linear_max;
	__u64 keep_from; /* keep calls this slow; all ones for none */
	__u32 linear_rows;
	__u32 parts; /* the most rows of a breakdown, or 1 */
	__u32 lanes; /* copies of each row; CPUs take them in turn */
	__u32 pid_level; /* of fntop's pid namespace */
	__u32 function; /* the member that a single trampoline serves */
	bool lanes_wrap; /* there are more CPUs than lanes */
	bool shared; /* a row has several writers */
	bool crosses; /* the two ends may race on different CPUs */
	bool per_thread, keep_first;
	bool counts_strays; /* an end without a begin cannot be one that was filtered out */
	bool keeps, keeps_failed, waits;
};

/* In the order of enum wait_state, which starts with the time on the CPU. */
enum { AWAY_SLEEPING, AWAY_IO, AWAY_RUNNABLE, AWAY_INTERRUPTS, AWAY_STATES };

/* A call in flight. With no feature on, only its first cache line is touched. */
struct slot {
	__u64 key; /* 0 while it is free */
	__u64 start;
	__u32 tid; /* 0 until the claim is complete, so the reader never judges it by an earlier task */
	__u32 spilled; /* calls that found this slot taken, and wait in the spill map */
	__u32 part, function;
	__u64 away[AWAY_STATES], arguments[WATCH_ARGUMENTS], comm[2];
};

struct row {
	__u64 sum, max, inverted_min; /* inverted, so that zero means none */
	__u64 away[AWAY_STATES];
	__u64 buckets[BUCKET_COUNT];
	__u64 linear[];
};

struct part_name {
	__u64 value[2], comm[2];
};

struct watch_state {
	struct slot slots[WATCH_SLOTS];
	__u64 abandoned; /* begins whose end never came */
	__u64 strays; /* ends without a begin */
	__u64 dropped; /* for lack of memory */
	__u64 kept_dropped;
	__u64 slow_bar, slowest[WATCH_SLOWEST];
	__u32 kept_by_octave[64], kept_failed;
	__u32 part_count;
	struct part_name parts[WATCH_PARTS];
};

struct kept {
	__u64 start, duration, result, arguments[WATCH_ARGUMENTS], comm[2], stack[WATCH_FRAMES];
	__u32 tid, cpu, function, failed;
};

struct blockage_key {
	__s32 stack; /* negative if the stack could not be stored */
	__u32 state;
};

struct blockage_sum {
	__u64 count, time;
};

static inline __attribute__((always_inline)) __u64 slot_index(__u64 key)
{
	return key * 0x9e3779b97f4a7c15ULL >> (64 - WATCH_SLOT_BITS);
}
