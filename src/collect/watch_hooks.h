/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The loaded programs of one plan. All of them share one set of maps. */
#pragma once

#include "collect/watch_plan.h"
#include "kernel/gate.h"

struct hooks {
	struct plan *plan;
	GPtrArray *groups; /* each a loaded object, and the members that it serves */
	GArray *links; /* their descriptors, in the order of attaching */
	struct watch_state *state; /* mapped, as are the rows */
	char *rows;
	struct progress *progress; /* only while they are being opened */
	int spill, stacks, blockages, kept_calls;
};

typedef struct hooks hooks_t;
/*
 * Loads and attaches. With `last_resort`, members that the kernel refuses join the plan's skipped
 * ones. A NULL gate admits all tasks, fntop's too. The plan must outlive the hooks.
 */
struct hooks *hooks_open(struct plan *plan, const struct gate *gate, bool last_resort,
			 struct progress *progress, GError **error);
void hooks_close(struct hooks *hooks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hooks_t, hooks_close)

void hooks_detach(struct hooks *hooks);
bool hooks_attach(struct hooks *hooks, GError **error);

/* How often the kernel skipped the programs at the beginnings [0] and the ends [1] of calls. */
void hooks_misses(const struct hooks *hooks, uint64_t misses[2]);
