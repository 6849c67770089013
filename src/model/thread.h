/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The assembler's threads: who they are, whether they count, and their open calls. */
#pragma once

#include "model/calltree.h"

#define THREAD_NAME_SIZE 32
#define THREAD_MAX_FRAMES 512

/* An open call. */
struct frame {
	struct step step;
	uint64_t inner; /* time in counted callees and in interrupts */
	uint64_t slept;
	uint64_t children, hidden;
	uint64_t calls_before; /* the thread's `calls` just after the entry */
	int32_t depth;

	/* Only the scribe uses these. */
	uint64_t time;
	char *arguments, *caller;
	uint16_t cpu;
	uint8_t context, preempt_count;
	bool written;
};

/* A finished call whose caller's entry was never seen. */
struct stray {
	int32_t depth;
	uint64_t time, calls;
};

enum admission { ADMISSION_DEFAULT, ADMISSION_YES, ADMISSION_NO };

struct thread {
	struct frame *top, *last, *frames; /* frames[0] is no call; NULL until the first record */
	uint64_t calls;
	uint64_t left; /* when it last left its CPU; 0 while it runs */
	int32_t tid, pid;
	enum admission admission;
	unsigned int ended; /* 0 while it lives; then rises with each sweep */
	GArray *strays; /* struct stray, or NULL */
	struct trace *draft; /* the scribe's: the lines of the open root call */
	uint16_t draft_depth; /* lines from this depth on are left out of it */
	char name[THREAD_NAME_SIZE];
};

static inline const char *thread_name(const struct thread *thread)
{
	return thread->name[0] ? thread->name : NULL;
}
