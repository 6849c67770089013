/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/light.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "collect/bpf_graph.h"
#include "collect/calibration.h"
#include "collect/errand.h"
#include "collect/ftrace.h"
#include "collect/lesson.h"
#include "collect/reader.h"

/* Learning ends after this many root calls, or this long after the first. */
#define ENOUGH_CALLS 64
#define PATIENCE NS_PER_S
#define SCOUT_BUFFER (4 << 20)
#define SETTLING_US 10000
#define SCOUT_GRACE (2 * NS_PER_S)
#define REVIEW_PERIOD (50 * NS_PER_MS)

enum phase { PHASE_LEARNING, PHASE_HOOKING, PHASE_SETTLED };

struct light {
	struct source source;
	struct spec *spec;
	struct source *main; /* counts the roots from the first call */
	struct source *scout; /* the teacher of a BPF engine, while it is learning */
	struct selection *selection;
	bool bpf, stopped;
	enum phase phase;
	uint64_t reviewed, first_call;
	struct errand errand;
	int wake; /* readable once the hooks have changed */
	GPtrArray *chosen;
	GError *trouble;
	struct graph *learnt; /* what the scout saw */
	struct graph *early; /* what `main` counted before it settled */
};

static struct graph *graph_of(struct light *light, struct source *source, bool cut)
{
	g_autoptr(snapshot_t) snapshot = snapshot_new(light->spec);

	(cut ? source->ops->cut : source->ops->report)(source, snapshot);
	return graph_ref(snapshot->graph);
}

/* ftrace cannot say when it has unhooked, but a filter takes effect by the time that it is set. */
static void hook_chosen(void *data)
{
	struct light *light = data;

	if (light->bpf) {
		bpf_graph_add(light->main, light->chosen);
		ftrace_mute(light->scout);
	} else {
		ftrace_narrow(light->main, light->chosen, &light->trouble);
	}
	/* The calls that this has held up must end before the timing starts. */
	g_usleep(SETTLING_US);
	eventfd_write(light->wake, 1);
}

static void dismiss_scout(void *data)
{
	struct source *scout = data;

	scout->ops->close(scout);
}

static void review(struct light *light, uint64_t now)
{
	struct source *teacher = light->bpf ? light->scout : light->main;
	g_autoptr(graph_t) learnt = graph_of(light, teacher, false);
	uint64_t calls = lesson_count_roots(learnt);

	light->reviewed = now;
	if (calls && !light->first_call)
		light->first_call = now;
	if (calls < ENOUGH_CALLS && (!calls || now - light->first_call < PATIENCE))
		return;
	light->chosen = lesson_choose(learnt, light->spec, light->selection);
	if (light->bpf) {
		light->learnt = graph_ref(learnt);
		epoll_ctl(light->source.fd, EPOLL_CTL_DEL, light->scout->fd, NULL);
	}
	light->phase = PHASE_HOOKING;
	errand_start(&light->errand, PRIO_MIN, hook_chosen, light);
}

static void settle(struct light *light)
{
	errand_wait(&light->errand);
	epoll_ctl(light->source.fd, EPOLL_CTL_DEL, light->wake, NULL);
	light->phase = PHASE_SETTLED;
	light->main->ops->drain(light->main);
	light->early = graph_of(light, light->main, true);
	light->reviewed = clock_now();
}

static bool is_scouting(const struct light *light)
{
	return light->bpf && light->phase == PHASE_LEARNING;
}

static void drain(struct source *source)
{
	struct light *light = (struct light *)source;
	uint64_t now = clock_now();

	light->main->ops->drain(light->main);
	source->finished = light->main->finished;
	if (light->stopped)
		return;
	if (is_scouting(light)) {
		light->scout->ops->drain(light->scout);
		reader_hurry(light->spec); /* the scout's spec knows of no screens */
	}
	if (light->phase == PHASE_LEARNING && now - light->reviewed > REVIEW_PERIOD)
		review(light, now);
	if (light->phase == PHASE_HOOKING && eventfd_read(light->wake, &(eventfd_t){ 0 }) == 0)
		settle(light);
	/* The muted scout costs nothing, while its removal would disturb a short run. */
	else if (light->phase == PHASE_SETTLED && light->scout &&
		 now - light->reviewed > SCOUT_GRACE)
		errand_start(&light->errand, PRIO_MAX, dismiss_scout,
			     g_steal_pointer(&light->scout));
}

/* Until a root call has ended under the light hooks, the tree that was learnt stands in. */
static struct graph *compose(struct light *light, bool cut)
{
	g_autoptr(graph_t) now = graph_of(light, light->main, cut);
	g_autoptr(graph_t) learnt = NULL;

	if (light->early && lesson_count_roots(now))
		return lesson_add_roots(now, light->early, light->spec, false);
	if (light->early && !light->learnt) {
		struct graph *copy = graph_new();

		graph_merge(copy, light->early);
		return copy;
	}
	if (is_scouting(light))
		learnt = graph_of(light, light->scout, cut);
	else if (light->learnt)
		learnt = graph_ref(light->learnt);
	return learnt ? lesson_add_roots(learnt, light->early ? light->early : now, light->spec,
					 true) :
			g_steal_pointer(&now);
}

static void publish(struct light *light, struct snapshot *snapshot, bool cut)
{
	struct graph *graph = compose(light, cut);

	graph->subset = light->phase != PHASE_LEARNING;
	list_add(
		&graph->health.notes,
		graph->subset ?
			_("This is a subset: --light hooks only the functions that it learnt of, less tiny leaves. Only the roots count from the first call.") :
			_("--light is still learning, so every function is hooked."));
	if (light->phase == PHASE_SETTLED && light->trouble)
		list_add(&graph->health.notes, light->trouble->message);
	graph_unref(snapshot->graph);
	snapshot->graph = graph;
}

static void report(struct source *source, struct snapshot *snapshot)
{
	publish((struct light *)source, snapshot, false);
}

static void cut(struct source *source, struct snapshot *snapshot)
{
	struct light *light = (struct light *)source;

	publish(light, snapshot, true);
	g_clear_pointer(&light->learnt, graph_unref);
	g_clear_pointer(&light->early, graph_unref);
}

static void stop(struct source *source)
{
	struct light *light = (struct light *)source;

	if (light->phase == PHASE_HOOKING)
		settle(light);
	errand_wait(&light->errand);
	light->stopped = true;
	light->main->ops->stop(light->main);
	if (is_scouting(light))
		light->scout->ops->stop(light->scout);
	else if (light->scout)
		dismiss_scout(g_steal_pointer(&light->scout));
}

static void watch_fd(struct light *light, const struct source *inner)
{
	if (inner && inner->fd >= 0)
		epoll_ctl(light->source.fd, EPOLL_CTL_ADD, inner->fd,
			  &(struct epoll_event){ .events = EPOLLIN });
}

static bool resume(struct source *source, GError **error)
{
	struct light *light = (struct light *)source;

	if (!light->main->ops->resume(light->main, error) ||
	    (light->scout && !light->scout->ops->resume(light->scout, error)))
		return false;
	watch_fd(light, light->main);
	watch_fd(light, light->scout);
	light->stopped = false;
	return true;
}

static void close_source(struct source *source)
{
	struct light *light = (struct light *)source;

	errand_wait(&light->errand);
	if (light->scout)
		light->scout->ops->close(light->scout);
	if (light->main)
		light->main->ops->close(light->main);
	close(source->fd);
	close(light->wake);
	g_clear_pointer(&light->chosen, g_ptr_array_unref);
	g_clear_pointer(&light->selection, selection_free);
	g_clear_error(&light->trouble);
	graph_unref(light->learnt);
	graph_unref(light->early);
	spec_free(light->spec);
	g_free(light);
}

/* The scout needs only the tree. */
static struct source *open_scout(const struct source_request *request, GError **error)
{
	g_autoptr(spec_t) spec = spec_copy(request->spec);

	spec->buffer_size = SCOUT_BUFFER;
	spec->graph = GRAPH_PROFILE;
	spec->stdio = true;
	spec->args = spec->retval = spec->retval_hex = spec->retaddr = false;
	spec->keep = spec->errors = false;
	spec->slow = (struct threshold){ 0 };
	return ftrace_open_graph(
		&(struct source_request){ request->kernel, spec, .launch = request->launch },
		_("--light is learning"), error);
}

struct source *light_open(const struct source_request *request, bool bpf, const char *reason,
			  GError **error)
{
	static const struct source_ops ops = { .drain = drain,
					       .report = report,
					       .cut = cut,
					       .stop = stop,
					       .resume = resume,
					       .close = close_source };
	struct light *light = g_new0(struct light, 1);

	light->source = (struct source){ .ops = &ops, .fd = epoll_create1(EPOLL_CLOEXEC) };
	light->spec = spec_copy(request->spec);
	light->bpf = bpf;
	light->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	watch_fd(light, &(struct source){ .fd = light->wake });
	light->selection = selection_of_graph(request->kernel, request->spec, error);
	/* BPF comes first, because it measures its cost best while nothing else is hooked. */
	if (light->selection)
		light->main = bpf ? bpf_graph_open(request, true, reason, error) :
				    ftrace_open_graph(request, reason, error);
	if (light->main && bpf && progress_take(request->progress, 0, error))
		light->scout = open_scout(request, error);
	if (!light->main || (bpf && !light->scout)) {
		close_source(&light->source);
		return NULL;
	}
	light->source.exclusive = (bpf ? light->scout : light->main)->exclusive;
	watch_fd(light, light->main);
	watch_fd(light, light->scout);
	return &light->source;
}
