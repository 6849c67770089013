/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The threads that a spec names. The kernel's tracers know a thread by its id in the initial pid
 * namespace, so those are the ids returned, wherever fntop runs.
 */
#pragma once

#include <sys/types.h>

#include "model/spec.h"

/* The command that fntop started. */
struct launch {
	pid_t pid; /* in fntop's own namespace; 0 if there is none */
	bool held; /* it has not called exec yet, and counts only from then on */
};

/* Whether only some tasks count: pids, tids or the command. */
bool tasks_are_listed(const struct spec *spec);

/*
 * Returns uint32_t: the threads of the spec's pids, its tids, or the command with its descendants.
 * Threads come and go, so follow forks first and then list until nothing new appears.
 * A pid or tid that does not exist is an error.
 */
GArray *tasks_list(const struct spec *spec, const struct launch *launch, GError **error);

/* Returns uint32_t: the threads of one process of fntop's namespace, the leader first. */
GArray *tasks_of_process(pid_t pid, GError **error);

/* Opens the folder of a cgroup, given in full or from the root of the hierarchy; or returns -1. */
int tasks_open_cgroup(const char *path, GError **error);
uint64_t tasks_cgroup_id(const char *path, GError **error); /* 0 on failure */
char *tasks_cgroup_root(void); /* where the hierarchy is mounted, or NULL */

unsigned int tasks_namespace_level(void); /* 0 for the initial pid namespace */
/* Whether a thread is known to be gone. From inside a pid namespace that cannot be told. */
bool tasks_has_ended(uint32_t tid);
