/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/collector.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "collect/jobs.h"
#include "collect/survey.h"
#include "kernel/instance.h"
#include "kernel/user.h"

#define FRAME_US (250 * G_TIME_SPAN_MILLISECOND)
#define DRAIN_US (125 * G_TIME_SPAN_MILLISECOND)

struct order {
	enum order_kind kind;
	struct spec *spec;
	struct launch launch;
	unsigned int serial;
};

struct collector {
	void (*listen)(void *data, const struct notice *notice);
	void *data;
	GSource *mailbox;
	GAsyncQueue *notices;
	GMutex posting; /* held from a report until it is posted, so that snapshots stay in order */

	struct kernel *kernel;
	struct jobs *jobs;
	GThreadPool *control, *survey; /* one thread each */
	GThread *pump;
	struct launch launch; /* of the running spec, once the command has been released */
	int wake;
	atomic_bool closing, frames, applying;
	struct progress progress; /* of the apply that is under way */
	atomic_uint given,
		cancelled; /* the serials of the last order, and of the last at a cancel */
	_Atomic int64_t interval, next_moment;
};

static void notice_free(void *data)
{
	struct notice *notice = data;

	snapshot_unref(notice->snapshot);
	catalog_unref(notice->catalog);
	g_clear_pointer(&notice->activity, g_hash_table_unref);
	g_clear_error(&notice->error);
	g_free(notice);
}

static void post(struct collector *collector, struct notice notice)
{
	g_async_queue_push(collector->notices, g_memdup2(&notice, sizeof(notice)));
	g_source_set_ready_time(collector->mailbox, 0);
}

static void post_report(struct collector *collector, enum notice_kind kind, unsigned int flags,
			GError *error)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->posting);

	post(collector,
	     (struct notice){ kind, jobs_report(collector->jobs, flags), .error = error });
}

static void post_progress(struct collector *collector)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->posting);
	unsigned int total = collector->progress.total, done = collector->progress.done;

	if (collector->applying)
		post(collector,
		     (struct notice){ NOTICE_PROGRESS, .done = MIN(done, total), .total = total });
}

static gboolean deliver(GSource *source, G_GNUC_UNUSED GSourceFunc unused, void *data)
{
	struct collector *collector = data;
	struct notice *notice;

	g_source_set_ready_time(source, -1);
	while ((notice = g_async_queue_try_pop(collector->notices))) {
		collector->listen(collector->data, notice);
		notice_free(notice);
	}
	return G_SOURCE_CONTINUE;
}

/* Totals are cumulative, so a listener that is behind loses nothing by missing a snapshot. */
static void publish(struct collector *collector, int64_t *next_frame)
{
	int64_t now = g_get_monotonic_time(), due = collector->next_moment;
	int behind = g_async_queue_length(collector->notices);

	if (now >= due) {
		collector->next_moment =
			now + collector->interval - (now - due) % collector->interval;
		if (behind < 16)
			post_report(collector, NOTICE_MOMENT, REPORT_MOMENT, NULL);
	} else if (now < *next_frame) {
		return;
	} else if (collector->frames && behind <= 0) {
		post_report(collector, NOTICE_SNAPSHOT, 0, NULL);
	}
	if (behind <= 0)
		post_progress(collector);
	*next_frame = g_get_monotonic_time() + FRAME_US;
}

static void *pump(void *data)
{
	struct collector *collector = data;
	struct pollfd fds[] = { { collector->wake, POLLIN }, { jobs_fd(collector->jobs), POLLIN } };
	int64_t next_frame = 0;

	while (!collector->closing) {
		int64_t wait = MIN(collector->next_moment - g_get_monotonic_time(), DRAIN_US);
		GError *error = NULL;
		enum drain_news news;
		eventfd_t count;

		poll(fds, G_N_ELEMENTS(fds),
		     jobs_busy(collector->jobs) ? 0 : MAX(wait + 999, 0) / 1000);
		if (fds[0].revents)
			eventfd_read(collector->wake, &count);
		news = jobs_drain(collector->jobs, &error);
		if (news == DRAIN_FINISHED)
			post_report(collector, NOTICE_FINISHED, 0, error);
		if (news == DRAIN_OUTGROWN)
			collector_order(collector, ORDER_RENEW);
		publish(collector, &next_frame);
	}
	return NULL;
}

static void order_free(struct order *order)
{
	spec_free(order->spec);
	g_free(order);
}

/* A report copies the tree and the recent trace, so none is made that nobody would read. */
static bool wants_moments(const struct spec *spec)
{
	return !spec->stdio || spec->functions || spec->pairs || spec->interval ||
	       spec->switch_output || spec->inputs;
}

static void apply(struct collector *collector, const struct order *order)
{
	const struct spec *spec = order->spec;
	int64_t interval = (spec->interval ?: NS_PER_S) / NS_PER_US;
	GError *error = NULL;

	collector->progress.done = collector->progress.total = 0;
	collector->progress.cancelled = false;
	if (order->serial <= collector->cancelled)
		collector->progress.cancelled = true;
	collector->applying = true;
	/* The first live spec clears away what killed runs have left. */
	if (!collector->interval && !spec->inputs && kernel_tracefs(collector->kernel, NULL))
		instance_sweep(kernel_tracefs(collector->kernel, NULL));
	if (jobs_apply(collector->jobs, spec, &order->launch, &collector->progress, &error)) {
		if (atomic_exchange(&collector->interval, interval) != interval ||
		    collector->next_moment == INT64_MAX)
			collector->next_moment = g_get_monotonic_time() + interval;
		if (!wants_moments(spec))
			collector->next_moment = INT64_MAX;
		collector->launch = (struct launch){ order->launch.pid };
		collector->frames = !spec->stdio;
		eventfd_write(collector->wake, 1);
	}
	/* Before the answer, which releases the command: this would take its CPU otherwise. */
	kernel_trim(collector->kernel);
	collector->applying = false;
	post_report(collector, NOTICE_ANSWER, 0, error);
}

static void carry_out(struct collector *collector, const struct order *order)
{
	struct notice notice = { 0 };

	switch (order->kind) {
	case ORDER_APPLY:
		apply(collector, order);
		break;
	case ORDER_RENEW:
		jobs_renew(collector->jobs, &collector->launch);
		kernel_trim(collector->kernel);
		break;
	case ORDER_RESET:
		snapshot_unref(jobs_report(collector->jobs, REPORT_RESET));
		G_GNUC_FALLTHROUGH;
	case ORDER_REPORT:
		post_report(collector, NOTICE_SNAPSHOT, 0, NULL);
		break;
	case ORDER_CUT:
		post_report(collector, NOTICE_CUT, REPORT_RESET, NULL);
		break;
	case ORDER_STOP:
		collector->next_moment = INT64_MAX;
		jobs_stop(collector->jobs);
		post_report(collector, NOTICE_STOPPED, REPORT_MOMENT, NULL);
		collector->frames = false;
		break;
	case ORDER_SUSPEND:
		jobs_suspend(collector->jobs);
		post_report(collector, NOTICE_SUSPENDED, 0, NULL);
		break;
	case ORDER_RESUME:
		jobs_resume(collector->jobs, &notice.error);
		post_report(collector, NOTICE_RESUMED, 0, notice.error);
		break;
	case ORDER_LIST:
		notice.kind = NOTICE_CATALOG;
		notice.catalog =
			survey_names(collector->kernel, user_process(order->spec, &order->launch),
				     &notice.error);
		kernel_trim(collector->kernel);
		post(collector, notice);
		break;
	case ORDER_COUNT:
		notice.kind = NOTICE_ACTIVITY;
		notice.activity = survey_activity(collector->kernel, order->spec, &order->launch,
						  &notice.error);
		post(collector, notice);
		break;
	}
}

static void work(void *item, void *data)
{
	struct collector *collector = data;

	if (!collector->closing)
		carry_out(collector, item);
	order_free(item);
}

struct collector *collector_new(const struct line_sink *sink,
				void (*listen)(void *data, const struct notice *notice), void *data)
{
	static GSourceFuncs mailbox_functions = { .dispatch = deliver };
	struct collector *collector = g_new0(struct collector, 1);

	collector->listen = listen;
	collector->data = data;
	collector->notices = g_async_queue_new_full(notice_free);
	collector->mailbox = g_source_new(&mailbox_functions, sizeof(GSource));
	g_source_set_callback(collector->mailbox, NULL, collector, NULL);
	g_source_attach(collector->mailbox, NULL);
	g_mutex_init(&collector->posting);
	collector->kernel = kernel_new();
	collector->jobs = jobs_new(collector->kernel, sink);
	collector->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	collector->next_moment = INT64_MAX;
	/* All threads start now, so that ftrace can be told once which ones are ours. */
	collector->control = g_thread_pool_new(work, collector, 1, true, NULL);
	collector->survey = g_thread_pool_new(work, collector, 1, true, NULL);
	collector->pump = g_thread_new("fntop-drain", pump, collector);
	return collector;
}

void collector_free(struct collector *collector)
{
	collector->closing = true;
	collector_cancel(collector);
	eventfd_write(collector->wake, 1);
	g_thread_join(collector->pump);
	g_thread_pool_free(collector->control, false, true);
	g_thread_pool_free(collector->survey, false, true);
	jobs_free(collector->jobs);
	kernel_free(collector->kernel);
	g_source_destroy(collector->mailbox);
	g_source_unref(collector->mailbox);
	g_async_queue_unref(collector->notices);
	g_mutex_clear(&collector->posting);
	close(collector->wake);
	g_free(collector);
}

static void give(struct collector *collector, enum order_kind kind, const struct spec *spec,
		 const struct launch *launch)
{
	struct order *order = g_new0(struct order, 1);

	order->kind = kind;
	order->serial = ++collector->given;
	if (spec) {
		order->spec = spec_copy(spec);
		order->launch = *launch;
	}
	g_thread_pool_push(kind == ORDER_LIST || kind == ORDER_COUNT ? collector->survey :
								       collector->control,
			   order, NULL);
}

void collector_order(struct collector *collector, enum order_kind kind)
{
	give(collector, kind, NULL, NULL);
}

void collector_apply(struct collector *collector, const struct spec *spec,
		     const struct launch *launch)
{
	give(collector, ORDER_APPLY, spec, launch);
}

void collector_cancel(struct collector *collector)
{
	collector->cancelled = collector->given;
	collector->progress.cancelled = true;
}

void collector_list(struct collector *collector, const struct spec *spec,
		    const struct launch *launch)
{
	give(collector, ORDER_LIST, spec, launch);
}

void collector_count(struct collector *collector, const struct spec *spec,
		     const struct launch *launch)
{
	give(collector, ORDER_COUNT, spec, launch);
}
