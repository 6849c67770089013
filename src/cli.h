/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line. */
#pragma once

#include "model/spec.h"

enum task { TASK_PICK, TASK_TRACE, TASK_LATENCY, TASK_PROFILE, TASK_DIFF, TASK_DOCTOR, TASK_LIST };

struct invocation {
	enum task task;
	/* The two files of a diff, and the filter of a list, are its `command`. */
	struct spec *spec;
};

/* Whether it is a word of --graph-opts or --func-opts, and not a flag of its own. */
static inline bool cli_is_word(const struct setting *setting)
{
	return setting->group == GROUP_GRAPH_OPTS || setting->group == GROUP_FUNC_OPTS;
}

/* Prints and exits for --help, --version and an unknown flag. The caller frees the spec in any case. */
bool cli_parse(int count, char **arguments, struct invocation *invocation, GError **error);
