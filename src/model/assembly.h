/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of the assembler, shared by assembler.c (threads, totals) and stacks.c (records). */
#pragma once

#include "model/assembler.h"
#include "model/meter.h"
#include "model/scribe.h"

struct recent_thread {
	int32_t identity; /* 0 if free */
	struct thread *thread;
};

struct assembler {
	struct spec *spec;
	struct calltree *tree;
	struct scribe *scribe; /* or NULL */
	struct meter *meter; /* or NULL */
	struct line_sink sink;
	GHashTable *threads;
	unsigned int sweep_at; /* a number of threads */
	struct thread *current; /* whose records are being fed */
	bool lone_exits, forgetful, admit_others;
	bool selective; /* the spec names CPUs or a task */
	uint64_t origin;
	uint64_t lost, unmatched;
	struct recent_thread recent[4096]; /* a cache of `threads` */
};

struct thread *assembler_look_up_thread(struct assembler *assembler, int32_t identity);

/* Finds or makes a thread. Making one may free others that have ended. */
static inline struct thread *assembler_thread(struct assembler *assembler, int32_t tid,
					      uint16_t cpu)
{
	int32_t identity = thread_identity(tid, cpu);
	struct recent_thread *recent =
		&assembler->recent[(uint32_t)identity % G_N_ELEMENTS(assembler->recent)];

	if (recent->identity != identity)
		*recent = (struct recent_thread){ identity,
						  assembler_look_up_thread(assembler, identity) };
	return recent->thread;
}

/* Whether the thread passes the spec's CPUs and task name. */
bool assembler_selects(const struct assembler *assembler, const struct thread *thread,
		       uint16_t cpu);
/* The thread's open calls at `depth` and deeper become unmatched. */
void assembler_unwind(struct assembler *assembler, struct thread *thread, int32_t depth);
