/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The buckets of the fine histogram, shared by the BPF programs and the model.
 *
 * There are 64 equal steps to each power of two, so a bucket is at most 1.6% wide. As
 * 1000 = 125 x 8, every power of two of nanoseconds or microseconds is an edge.
 */
#pragma once

#include <linux/types.h>

#define BUCKET_STEPS 64
#define BUCKET_CLAMP (1ULL << 40) /* 18 minutes; longer samples share the last bucket */
#define BUCKET_COUNT (35 * BUCKET_STEPS + 1)

/* BPF has no conditional move, and the compiler's stand-in takes two branches, not one. */
#ifdef __bpf__
#define BUCKET_BRANCH() asm volatile("")
#else
#define BUCKET_BRANCH()
#endif

/* BPF cannot count leading zeros, so this is a search that favours short calls. */
static inline __attribute__((always_inline)) __u64 bucket_of(__u64 ns)
{
	__u64 base = 0;

#define BUCKET_HALVE(bits)                            \
	if (ns >= (__u64)BUCKET_STEPS << (bits)) {    \
		ns >>= (bits);                        \
		BUCKET_BRANCH();                      \
		base += (__u64)BUCKET_STEPS * (bits); \
	}
	if (__builtin_expect(ns >= BUCKET_STEPS << 8, 0)) {
		if (ns >= BUCKET_CLAMP)
			return BUCKET_COUNT - 1;
		BUCKET_HALVE(16)
		BUCKET_HALVE(8)
		BUCKET_HALVE(8)
	}
	BUCKET_HALVE(4)
	BUCKET_HALVE(2)
	BUCKET_HALVE(1)
#undef BUCKET_HALVE
	return base + ns;
}

/* The row of a linear layout: one below `min`, steps of `range`, and one from `max` up. */
static inline __attribute__((always_inline)) __u64 linear_row_of(__u64 ns, __u64 range, __u64 min,
								 __u64 max)
{
	if (ns < min)
		return 0;
	if (ns >= max)
		return (max - min + range - 1) / range + 1;
	return (ns - min) / range + 1;
}
