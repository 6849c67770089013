/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of the assembler, shared by assembler.c (threads, totals) and stacks.c (records). */
#pragma once

#include "model/assembler.h"
#include "model/meter.h"
#include "model/scribe.h"

struct assembler {
	struct spec *spec;
	struct calltree *tree;
	struct scribe *scribe; /* or NULL */
	struct meter *meter; /* or NULL */
	struct line_sink sink;
	GHashTable *threads;
	unsigned int sweep_at; /* a number of threads */
	struct thread *current; /* whose records are being fed */
	struct thread *running[1024]; /* by CPU: the last that was fed, or NULL */
	bool lone_exits, forgetful, admit_others;
	bool selective; /* the spec names CPUs or a task */
	uint64_t origin;
	uint64_t lost, unmatched;
};

/* Finds or makes a thread. Making one may free others that have ended. */
struct thread *assembler_thread(struct assembler *assembler, int32_t tid, uint16_t cpu);
/* Whether the thread passes the spec's CPUs and task name. */
bool assembler_selects(const struct assembler *assembler, const struct thread *thread,
		       uint16_t cpu);
/* The thread's open calls at `depth` and deeper become unmatched. */
void assembler_unwind(struct assembler *assembler, struct thread *thread, int32_t depth);
