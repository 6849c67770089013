/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses the functions that an ftrace instance hooks, and starts its tracer. */
#pragma once

#include "collect/lookup.h"
#include "collect/selection.h"
#include "kernel/instance.h"

/* Which of args, retval and retaddr the spec wants and the kernel's graph tracer cannot give. */
const char *ftrace_missing_value(const char *tracefs, const struct spec *spec);

/* Sets the cost and floor of function_graph's hooks. The instance must have no tracer. */
void ftrace_calibrate(struct instance *instance, const struct selection *selection,
		      struct lookup *lookup, struct health *health);
/* Replaces the set of hooked functions, which must not be empty. The tracer may be running. */
bool ftrace_set_filter(struct instance *instance, const GPtrArray *functions, GError **error);
bool ftrace_hook(struct instance *instance, const struct spec *spec,
		 const struct selection *selection, GError **error);
/* The global control that hides calls of the selection just now, or NULL. */
const char *ftrace_obstacle(const struct instance *instance, const struct selection *selection);
