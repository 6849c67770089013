/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One open source with the reason for its being, and the choice of engines for a spec. */
#pragma once

#include "collect/source.h"

enum job_kind { JOB_BPF_WATCH, JOB_FTRACE_WATCHES, JOB_GRAPH, JOB_FILES };

struct job {
	enum job_kind kind;
	struct source *source;
	GStrv keys; /* what it serves: one job_watch_key() for each watch, or the key of its graph */
	bool stopped, suspended, finished, renewing;
	_Atomic bool outgrown; /* the next plan replaces it with a careful one */
};

/* Equal for two specs if a watch's totals mean the same in both; with `hooks`, if its source may stay. */
char *job_watch_key(const struct spec *spec, const char *name, bool hooks);

/* The caller's way to close a job early, when its successor cannot open beside it. */
struct eviction {
	void (*evict)(void *data, struct job *job);
	void *data;
};

/*
 * Returns the jobs that serve a request's spec: those of `old` that still do, and newly opened
 * ones. On failure all that it opened is closed again.
 */
GPtrArray *job_plan(const struct source_request *request, GPtrArray *old,
		    const struct eviction *eviction, GError **error);
void job_close(struct job *job);
