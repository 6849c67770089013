/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whose calls an ftrace instance records, and whose count. The kernel's lists of threads save the
 * work; the assembler has the last word, because the kernel lets a few calls of others slip in.
 */
#pragma once

#include "kernel/instance.h"
#include "kernel/tasks.h"
#include "model/assembler.h"

struct targets {
	const struct spec *spec;
	struct launch launch;
	struct instance *instance;
	struct assembler *assembler;
	bool has_functions, has_pairs;
	bool filters_events; /* no event of another thread matters */
	GHashTable *written; /* the ids in the kernel's list */
	int32_t held; /* the command's id until it calls exec, or 0 */
	int cgroup; /* its folder, or -1 */
};

/* The caller has set the first six fields. Call it before the recording starts, and after. */
bool targets_apply(struct targets *targets, struct tep_handle *tep, GError **error);
void targets_clear(struct targets *targets);
/* As the `event` of a decoder's host. */
void targets_see_event(struct targets *targets, struct tep_event *event, const void *record,
		       size_t size);
/* Records were lost, and with them perhaps the news of a thread. */
void targets_see_loss(struct targets *targets);
/* Whether the result shows or depends on the names and processes of threads. */
bool targets_need_names(const struct spec *spec);
