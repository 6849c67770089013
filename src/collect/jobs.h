/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sources that serve a spec, and the totals that outlive them. One thread at a time may change
 * them, which can take long. Meanwhile another may drain them and ask for reports.
 */
#pragma once

#include "collect/source.h"

struct jobs *jobs_new(struct kernel *kernel, const struct line_sink *sink);
void jobs_free(struct jobs *jobs);

/* Keeps what serves the new spec too, and replaces the rest. On failure the old spec runs on. */
bool jobs_apply(struct jobs *jobs, const struct spec *spec, const struct launch *launch,
		struct progress *progress, GError **error);
/* Replaces the sources that are outgrown, if they still run. */
void jobs_renew(struct jobs *jobs, const struct launch *launch);
void jobs_stop(struct jobs *jobs); /* for good: the totals stay as they are */
void jobs_suspend(struct jobs *jobs);
bool jobs_resume(struct jobs *jobs, GError **error);

/* Readable when jobs_drain() has work. */
int jobs_fd(const struct jobs *jobs);

enum drain_news {
	DRAIN_QUIET,
	DRAIN_FINISHED, /* a source has ended by itself; with `error` set if it failed */
	DRAIN_OUTGROWN, /* call jobs_renew() */
};

/* Each piece of news comes once. */
enum drain_news jobs_drain(struct jobs *jobs, GError **error);
/* Whether a source has work that no descriptor announces. */
bool jobs_busy(struct jobs *jobs);

enum {
	REPORT_MOMENT = 1, /* close the current moment of the history */
	REPORT_RESET = 2, /* start the totals again, in the same step */
};

/* NULL before the first spec, and while the other thread stops or resumes. */
struct snapshot *jobs_report(struct jobs *jobs, unsigned int flags);
