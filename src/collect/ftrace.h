/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ftrace engine as a source, for those that build on it. */
#pragma once

#include "collect/source.h"

/* `reason` says why this engine runs. BPF hooks add the values that the kernel's tracer lacks. */
struct source *ftrace_open_graph(const struct source_request *request, const char *reason,
				 GError **error);
/* Hooks only the roots and these struct function from now on. Another thread may be draining. */
bool ftrace_narrow(struct source *source, const GPtrArray *functions, GError **error);
/* Leaves one function hooked that nothing calls. That is quicker than to unhook them all. */
void ftrace_mute(struct source *source);
