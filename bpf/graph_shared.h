/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the graph's BPF programs and their loader share. */
#pragma once

#include <linux/types.h>

#define GRAPH_SLOTS 65536 /* threads that are inside a root call */
#define GRAPH_WAYS 4
#define GRAPH_NODES 32768
#define GRAPH_MAX_ROWS 16 /* copies of the sums; further CPUs share them */
#define GRAPH_ARGUMENTS 6
#define GRAPH_FRAMES 7
#define GRAPH_STRINGS 2
#define GRAPH_STRING_SIZE 64

/*
 * A node is one word: the low half of its function's address, its parent's index, its context and
 * a flag. All code lies within 2 GB, so that half tells functions apart.
 */
#define NODE_PARENT_SHIFT 32
#define NODE_CONTEXT_SHIFT 48
#define NODE_USED (1ULL << 56)
#define PARENT_OUTSIDE 0xffff
#define PARENT_SPILLED 0xfffe /* the table had no room for its path */

/* The values are those of the kernel's trace records. */
#define GRAPH_HARDIRQ 0x08
#define GRAPH_SOFTIRQ 0x10

struct graph_config {
	__u32 row_mask;
	__u32 wake_at; /* bytes in the ring */
	__u8 events; /* write records instead of summing */
	__u8 anywhere; /* every function is a root */
	__u8 annotates; /* only values are wanted: callees keep no position, and interrupts are left out */
	__u8 unwinds; /* the kernel's unwinder finds the caller of a function that has no frame yet */
	__u8 arguments, results, callers;
};

/* Where a thread is: at a node when summing, or at a depth when writing records. */
struct graph_slot {
	__u64 owner;
	__u32 root_frame; /* the low half of a stack address */
	__u16 position;
	__u16 root_context;
};

struct graph_state {
	struct graph_slot slots[GRAPH_SLOTS];
	__u64 nodes[GRAPH_NODES];
	__u64 node_count, lost, unmatched;
	__u32 open; /* root calls may begin */
	__u32 calibrating; /* fntop's own calls count, as callees of position 0 */
};

struct graph_sum {
	__u64 count, time, inverted_min, max;
};

enum graph_string {
	STRING_NONE,
	STRING_CHARS,
	STRING_FILENAME,
	STRING_QSTR,
	STRING_DENTRY,
	STRING_PATH,
	STRING_FILE,
};

struct graph_role {
	__u8 root;
	struct {
		__u8 kind, argument;
	} strings[GRAPH_STRINGS];
};

enum graph_event_kind { EVENT_ENTRY, EVENT_EXIT, EVENT_SWITCH };

struct graph_event {
	__u64 time;
	__u64 function; /* of a switch: the next thread */
	__u32 tid;
	__u16 cpu, depth;
	__u8 kind, context;
	union {
		struct {
			__u64 duration, result;
		};
		__u64 name[2]; /* of the thread that enters, or that comes next */
	};
};

/* An entry, when arguments or callers are wanted. */
struct graph_long_event {
	struct graph_event head;
	__u64 began; /* when the hook began to read them */
	__u64 arguments[GRAPH_ARGUMENTS];
	__u64 returns
		[2]; /* the two words where the return address lies; one may be the hook's own */
	__u64 frames[GRAPH_FRAMES];
	char strings[GRAPH_STRINGS][GRAPH_STRING_SIZE];
	__u8 has_string[GRAPH_STRINGS];
};
