/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/jobs.h"

#include <sys/epoll.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collect/job.h"
#include "collect/ledger.h"

struct jobs {
	struct kernel *kernel;
	const struct line_sink *sink;
	int epoll;

	/* The draining thread takes `lock` again at once, so others wait for it behind `turn`. */
	GMutex turn, lock;
	bool lent; /* the sources are in a long call, outside the lock */
	struct spec *spec;
	GPtrArray *all; /* struct job */
	GHashTable *ledgers; /* by the name of the watch */
	int64_t started, since,
		until; /* the wall clock; and the monotonic one, `until` once stopped */
};

static GMutexLocker *enter(struct jobs *jobs)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) turn = g_mutex_locker_new(&jobs->turn);

	return g_mutex_locker_new(&jobs->lock);
}

struct jobs *jobs_new(struct kernel *kernel, const struct line_sink *sink)
{
	struct jobs *jobs = g_new0(struct jobs, 1);

	jobs->kernel = kernel;
	jobs->sink = sink;
	jobs->epoll = epoll_create1(EPOLL_CLOEXEC);
	g_mutex_init(&jobs->turn);
	g_mutex_init(&jobs->lock);
	jobs->all = g_ptr_array_new();
	jobs->ledgers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ledger_free);
	return jobs;
}

void jobs_free(struct jobs *jobs)
{
	g_ptr_array_set_free_func(jobs->all, (GDestroyNotify)job_close);
	g_ptr_array_unref(jobs->all);
	g_hash_table_unref(jobs->ledgers);
	spec_free(jobs->spec);
	close(jobs->epoll);
	g_mutex_clear(&jobs->turn);
	g_mutex_clear(&jobs->lock);
	g_free(jobs);
}

static bool is_running(const struct job *job)
{
	return job->source && !job->stopped && !job->suspended;
}

static void listen_to(struct jobs *jobs, const struct job *job, int operation)
{
	if (job->source && job->source->fd >= 0)
		epoll_ctl(jobs->epoll, operation, job->source->fd,
			  &(struct epoll_event){ .events = EPOLLIN });
}

static void restart_clock(struct jobs *jobs)
{
	jobs->started = g_get_real_time();
	jobs->since = g_get_monotonic_time();
	jobs->until = jobs->until ? jobs->since : 0;
}

/* Moves a job's totals into the ledgers that go on, and takes it out of service. */
static void retire(struct jobs *jobs, struct job *job)
{
	g_autoptr(snapshot_t) last = snapshot_new(jobs->spec);

	listen_to(jobs, job, EPOLL_CTL_DEL);
	if (!job->source || job->kind == JOB_GRAPH || job->kind == JOB_FILES)
		return;
	job->source->ops->report(job->source, last);
	for (unsigned int i = 0; i < last->watches->len; i++) {
		const struct watch *watch = last->watches->pdata[i];
		struct ledger *ledger = g_hash_table_lookup(jobs->ledgers, watch->name);

		ledger_carry(ledger, watch);
		if (job->outgrown)
			list_add(
				&ledger->carried->health.notes,
				_("The kernel skipped the cheap hooks, so fntop changed to lossless ones; --hooks lossless starts with them."));
	}
}

static void evict(void *data, struct job *job)
{
	struct jobs *jobs = data;
	struct job *leaving = g_new0(struct job, 1);
	GMutexLocker *locker = enter(jobs);

	retire(jobs, job);
	leaving->source = g_steal_pointer(&job->source);
	g_mutex_locker_free(locker);
	job_close(leaving);
}

/* Returns whether any ledger goes on. */
static bool renew_ledgers(struct jobs *jobs, const struct spec *spec)
{
	g_autoptr(GHashTable) old = jobs->ledgers;
	bool continues = false;

	jobs->ledgers = g_hash_table_new_similar(old);
	for (size_t list = 0; !spec->inputs && list < 2; list++) {
		for (char **name = list ? spec->pairs : spec->functions; name && *name; name++) {
			g_autofree char *key = job_watch_key(spec, *name, false);
			struct ledger *ledger = g_hash_table_lookup(old, *name);
			g_autofree void *old_name = NULL;

			if (ledger && strcmp(ledger->key, key) == 0)
				continues =
					g_hash_table_steal_extended(old, *name, &old_name, NULL);
			else
				ledger = ledger_new(*name, key);
			ledger->place = g_hash_table_size(jobs->ledgers);
			g_hash_table_insert(jobs->ledgers, g_strdup(*name), ledger);
		}
	}
	return continues;
}

static void reset_source(struct jobs *jobs, struct source *source)
{
	g_autoptr(snapshot_t) discarded = snapshot_new(jobs->spec);

	source->ops->cut(source, discarded);
}

/* Puts `next` into service, and returns the jobs to close. */
static GPtrArray *change_over(struct jobs *jobs, const struct spec *spec, GPtrArray *next)
{
	GPtrArray *leaving = g_ptr_array_new_with_free_func((GDestroyNotify)job_close);
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter(jobs);
	g_autoptr(GPtrArray) old = jobs->all;
	bool continues = false, overlaps = false;

	for (unsigned int i = 0; i < old->len; i++) {
		struct job *job = old->pdata[i];

		if (g_ptr_array_find(next, job, NULL)) {
			continues = true;
			continue;
		}
		overlaps |= is_running(job) && job->kind <= JOB_FTRACE_WATCHES;
		retire(jobs, job);
		g_ptr_array_add(leaving, job);
	}
	for (unsigned int i = 0; i < next->len; i++) {
		struct job *job = next->pdata[i];

		if (g_ptr_array_find(old, job, NULL))
			continue;
		/* What it has counted so far, the source that it replaces counted too. */
		if (overlaps && job->kind <= JOB_FTRACE_WATCHES)
			reset_source(jobs, job->source);
		listen_to(jobs, job, EPOLL_CTL_ADD);
		jobs->until = 0;
	}
	if (!renew_ledgers(jobs, spec) && !continues)
		restart_clock(jobs);
	spec_free(jobs->spec);
	jobs->spec = spec_copy(spec);
	jobs->all = next;
	return leaving;
}

static bool switch_to(struct jobs *jobs, const struct spec *spec, const struct launch *launch,
		      struct progress *progress, GError **error)
{
	struct source_request request = { jobs->kernel, spec, .launch = *launch, .sink = jobs->sink,
					  .progress = progress };
	GPtrArray *next = job_plan(&request, jobs->all, &(struct eviction){ evict, jobs }, error);

	if (next)
		g_ptr_array_unref(change_over(jobs, spec, next));
	return next;
}

bool jobs_apply(struct jobs *jobs, const struct spec *spec, const struct launch *launch,
		struct progress *progress, GError **error)
{
	g_autoptr(spec_t) old = jobs->spec ? spec_copy(jobs->spec) : NULL;

	if (switch_to(jobs, spec, launch, progress, error))
		return true;
	/* This opens again whatever had to make way. */
	if (old)
		switch_to(jobs, old, launch, NULL, NULL);
	return false;
}

void jobs_renew(struct jobs *jobs, const struct launch *launch)
{
	g_autoptr(spec_t) spec = spec_copy(jobs->spec);

	if (jobs->until || switch_to(jobs, spec, launch, NULL, NULL))
		return;
	/* Nothing better is to be had, so these go on, and count what they lose. */
	for (unsigned int i = 0; i < jobs->all->len; i++)
		((struct job *)jobs->all->pdata[i])->outgrown = false;
}

/*
 * Stopping and resuming take long, so they happen outside the lock. There are no reports meanwhile,
 * but the other sources are still drained.
 */
static void lend(struct jobs *jobs, struct job *job)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter(jobs);

	listen_to(jobs, job, EPOLL_CTL_DEL);
	job->suspended = jobs->lent = true;
}

static void take_back(struct jobs *jobs, struct job *job, bool running)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter(jobs);

	job->suspended = !running;
	jobs->lent = false;
	if (running)
		listen_to(jobs, job, EPOLL_CTL_ADD);
}

void jobs_suspend(struct jobs *jobs)
{
	for (unsigned int i = 0; i < jobs->all->len; i++) {
		struct job *job = jobs->all->pdata[i];

		if (!is_running(job))
			continue;
		lend(jobs, job);
		job->source->ops->stop(job->source);
		take_back(jobs, job, false);
	}
}

bool jobs_resume(struct jobs *jobs, GError **error)
{
	bool all = true;

	for (unsigned int i = 0; i < jobs->all->len; i++) {
		struct job *job = jobs->all->pdata[i];
		bool resumed;

		if (!job->source || job->stopped || !job->suspended)
			continue;
		lend(jobs, job);
		resumed = job->source->ops->resume(job->source, all ? error : NULL);
		take_back(jobs, job, resumed);
		all &= resumed;
	}
	return all;
}

void jobs_stop(struct jobs *jobs)
{
	int64_t now = g_get_monotonic_time();
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = NULL;

	jobs_suspend(jobs);
	locker = enter(jobs);
	for (unsigned int i = 0; i < jobs->all->len; i++)
		((struct job *)jobs->all->pdata[i])->stopped = true;
	if (!jobs->until)
		jobs->until = now;
}

int jobs_fd(const struct jobs *jobs)
{
	return jobs->epoll;
}

enum drain_news jobs_drain(struct jobs *jobs, GError **error)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter(jobs);

	for (unsigned int i = 0; i < jobs->all->len; i++) {
		struct job *job = jobs->all->pdata[i];

		if (!is_running(job) || job->finished)
			continue;
		if (job->source->ops->drain)
			job->source->ops->drain(job->source);
		if (job->source->outgrown && !job->renewing) {
			job->renewing = true;
			job->outgrown = true;
			return DRAIN_OUTGROWN;
		}
		if (!job->source->finished)
			continue;
		job->finished = true;
		listen_to(jobs, job, EPOLL_CTL_DEL);
		if (job->source->failure)
			g_propagate_error(error, g_steal_pointer(&job->source->failure));
		return DRAIN_FINISHED;
	}
	return DRAIN_QUIET;
}

bool jobs_busy(struct jobs *jobs)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter(jobs);
	const struct job *job = jobs->all->len ? jobs->all->pdata[0] : NULL;

	return job && job->kind == JOB_FILES && is_running(job) && !job->finished;
}

static struct snapshot *begin_snapshot(const struct jobs *jobs)
{
	struct snapshot *snapshot = snapshot_new(jobs->spec);
	struct utsname system;

	uname(&system);
	g_free(snapshot->kernel);
	g_free(snapshot->host);
	snapshot->kernel = g_strdup(system.release);
	snapshot->host = g_strdup(system.nodename);
	snapshot->started = jobs->started;
	snapshot->elapsed = ((jobs->until ?: g_get_monotonic_time()) - jobs->since) * NS_PER_US;
	snapshot->live = !jobs->until;
	return snapshot;
}

/* In the order of the spec, which the sources need not keep. */
static int by_place(const void *left, const void *right, void *ledgers)
{
	const struct ledger *a = g_hash_table_lookup(ledgers, (*(struct watch *const *)left)->name);
	const struct ledger *b =
		g_hash_table_lookup(ledgers, (*(struct watch *const *)right)->name);

	return (a->place > b->place) - (a->place < b->place);
}

struct snapshot *jobs_report(struct jobs *jobs, unsigned int flags)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter(jobs);
	struct snapshot *snapshot = jobs->spec && !jobs->lent ? begin_snapshot(jobs) : NULL;

	if (!snapshot)
		return NULL;
	for (unsigned int i = 0; i < jobs->all->len; i++) {
		struct source *source = ((struct job *)jobs->all->pdata[i])->source;

		if (source)
			(flags & REPORT_RESET ? source->ops->cut : source->ops->report)(source,
											snapshot);
	}
	for (unsigned int i = 0; !jobs->spec->inputs && i < snapshot->watches->len; i++) {
		struct watch *watch = snapshot->watches->pdata[i];
		struct ledger *ledger = g_hash_table_lookup(jobs->ledgers, watch->name);

		ledger_complete(ledger, watch, flags & REPORT_MOMENT, snapshot->elapsed);
		if (flags & REPORT_RESET)
			ledger_reset(ledger);
	}
	if (!jobs->spec->inputs)
		g_ptr_array_sort_with_data(snapshot->watches, by_place, jobs->ledgers);
	if (flags & REPORT_RESET)
		restart_clock(jobs);
	return snapshot;
}
