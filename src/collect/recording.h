/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One stretch of ftrace recording, from hooking to unhooking, that feeds an assembler. */
#pragma once

#include "collect/lookup.h"
#include "collect/selection.h"
#include "kernel/tasks.h"

/* All that it points to must outlive the recording. */
struct recording_setup {
	struct kernel *kernel;
	const struct spec *spec;
	const struct selection *selection; /* NULL if only events are recorded */
	GStrv pairs;
	struct launch launch;
	struct lookup *lookup;
	struct assembler *assembler;
	struct health *health; /* gets the hooks' cost, and what casts doubt on the result */
	bool annotated; /* BPF hooks supply the values that the kernel's tracer lacks */
};

struct recording *recording_start(const struct recording_setup *setup, GError **error);
int recording_fd(const struct recording *recording);
/* Whether it holds the only graph tracer of the kernel. */
bool recording_is_exclusive(const struct recording *recording);
/* Takes in what has arrived, for 30 ms at most. */
void recording_drain(struct recording *recording);
/* Brings the setup's health up to date. */
void recording_report(struct recording *recording);
/* Hooks only these functions from now on. Another thread may be draining. */
bool recording_narrow(struct recording *recording, const GPtrArray *functions, GError **error);
/* Stops recording and takes in the rest. */
void recording_finish(struct recording *recording);
/* Unhooks, which can take long. */
void recording_free(struct recording *recording);
