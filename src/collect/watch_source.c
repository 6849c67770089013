/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One watch, counted in the kernel by BPF. */
#include <sys/prctl.h>
#include <unistd.h>

#include "collect/calibration.h"
#include "collect/watch_cause.h"
#include "collect/watch_tally.h"

#define SWEEP_BUDGET 16
#define RENAMES 64
#define CALIBRATION_USER_PATTERN "libc:sched_get_priority_max"

struct watch_source {
	struct source source;
	struct plan *plan;
	struct gate *gate;
	struct hooks *hooks;
	struct symbols *symbols;
	struct labels *labels;
	struct cause *cause;
	struct sweep sweep;
	struct watch *description; /* all that never changes */
	struct watch *baseline; /* the reading at the last reset, or NULL */
	uint64_t since, banked; /* when the hooks were attached, or 0; and the time before that */
};

static struct watch_source *self_of(struct source *source)
{
	return (struct watch_source *)source;
}

static void drain(struct source *source)
{
	struct watch_source *self = self_of(source);
	uint64_t misses[2];

	cause_drain(self->cause);
	if (source->outgrown || !plan_may_be_skipped(self->plan))
		return;
	hooks_misses(self->hooks, misses);
	source->outgrown = misses[0] || misses[1];
}

/* Adds the watch to the snapshot, and returns the kernel's own counts, which never restart. */
static struct watch *read_watch(struct watch_source *self, struct snapshot *snapshot)
{
	struct watch *watch = watch_new(self->plan->name), *reading = watch_new(self->plan->name);

	if (self->since)
		tally_sweep(self->hooks, &self->sweep, SWEEP_BUDGET);
	reading->elapsed = self->banked + (self->since ? clock_now() - self->since : 0);
	tally_read(self->hooks, self->labels, reading);
	cause_read_blockages(self->cause, reading);

	watch_merge(watch, self->description);
	watch_merge(watch, reading);
	if (self->baseline)
		watch_subtract(watch, self->baseline);
	/* A call may have ended between the reading of the extremes and that of the buckets. */
	histogram_bound(&watch->total);
	for (unsigned int i = 0; i < watch->parts->len; i++)
		histogram_bound(&((struct part *)watch->parts->pdata[i])->histogram);
	cause_drain(self->cause);
	cause_read_calls(self->cause, watch);
	g_ptr_array_add(snapshot->watches, watch);
	return reading;
}

static void report(struct source *source, struct snapshot *snapshot)
{
	watch_free(read_watch(self_of(source), snapshot));
}

/* The reading that is reported becomes the zero. */
static void cut(struct source *source, struct snapshot *snapshot)
{
	struct watch_source *self = self_of(source);
	struct watch *reading = read_watch(self, snapshot);

	watch_free(self->baseline);
	self->baseline = reading;
	tally_reset_extremes(self->hooks);
	cause_reset(self->cause);
}

static void stop(struct source *source)
{
	struct watch_source *self = self_of(source);

	self->banked += clock_now() - self->since;
	self->since = 0;
	hooks_detach(self->hooks);
	tally_sweep(self->hooks, &self->sweep, WATCH_SPILL);
}

static bool resume(struct source *source, GError **error)
{
	struct watch_source *self = self_of(source);

	tally_abandon(self->hooks);
	if (!hooks_attach(self->hooks, error)) {
		hooks_detach(self->hooks);
		return false;
	}
	self->since = clock_now();
	return true;
}

static void close_source(struct source *source)
{
	struct watch_source *self = self_of(source);

	g_clear_pointer(&self->cause, cause_free);
	g_clear_pointer(&self->labels, labels_free);
	hooks_close(self->hooks);
	gate_close(self->gate);
	symbols_unref(self->symbols);
	plan_free(self->plan);
	watch_free(self->description);
	watch_free(self->baseline);
	g_free(self);
}

/* Each rename of this thread is one event, and so runs both programs of a pair once. */
static uint64_t time_renames(void)
{
	uint64_t best = UINT64_MAX;
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	for (int round = 0; round < 8; round++) {
		uint64_t start = clock_now(), time;

		for (int i = 0; i < RENAMES; i++)
			prctl(PR_SET_NAME, name);
		time = (clock_now() - start) / RENAMES;
		best = MIN(best, time);
	}
	return best;
}

/* Hooks something harmless in the same way, and times it before and after. */
static void calibrate(const struct plan *model, enum mechanism mechanism, struct hook_cost *cost)
{
	bool is_pair = mechanism >= MECHANISM_EVENTS;
	char *names[] = { is_pair			? "task_rename,task_rename" :
			  mechanism == MECHANISM_UPROBE ? CALIBRATION_USER_PATTERN :
							  CALIBRATION_PATTERN,
			  NULL };
	uint64_t (*time)(void) = is_pair ? time_renames : calibration_time;
	g_autoptr(spec_t) spec = spec_new();
	struct source_request request = { model->kernel, spec, names, is_pair ? names : NULL };
	g_autoptr(watch_t) watch = watch_new("");
	g_autoptr(plan_t) plan = NULL;
	g_autoptr(hooks_t) hooks = NULL;
	uint32_t self = getpid();
	uint64_t before = time(), after;

	g_array_append_val(spec->pids, self);
	spec->no_inherit = true;
	spec->hooks = mechanism == MECHANISM_SESSION || (is_pair && !model->raw[0]) ?
			      HOOKS_LOSSLESS :
			      HOOKS_CHEAP;
	plan = plan_new(&request, true, NULL);
	if (plan && mechanism == MECHANISM_KPROBE) {
		((struct member *)plan->members->pdata[0])->mechanism = mechanism;
		((struct member *)plan->members->pdata[0])->address = 0;
	}
	hooks = plan ? hooks_open(plan, NULL, false, NULL, NULL) : NULL;
	if (!hooks)
		return;
	after = time();
	tally_read(hooks, NULL, watch);
	if (!watch->total.count)
		return;
	cost->added = MAX(after - MIN(before, after), 1);
	cost->floor = is_pair ? 0 : MIN(histogram_percentile(&watch->total, 50), cost->added);
}

static void describe_cost(const struct plan *plan, struct health *health)
{
	enum mechanism dearest = MECHANISM_FENTRY;
	GStrv names = NULL;
	struct hook_cost *cost;

	for (unsigned int i = 0; i < plan->members->len; i++) {
		enum mechanism mechanism = ((struct member *)plan->members->pdata[i])->mechanism;

		dearest = MAX(dearest, mechanism == MECHANISM_MULTI ? MECHANISM_FENTRY : mechanism);
		list_add(&names, mechanism_name(mechanism));
	}
	health->engine = names ? g_strjoinv(" and ", names) : g_strdup("bpf");
	g_strfreev(names);
	cost = kernel_cost(plan->kernel, plan->raw[0] ? "raw" : mechanism_name(dearest));
	if (!cost->added)
		calibrate(plan, dearest, cost);
	health->cost = cost->added;
	health->floor = cost->floor;
	if (plan->careful && !plan->path)
		health->reason = g_strdup(
			_("The kernel skips cheaper hooks while a task is preempted inside one."));
	if (dearest == MECHANISM_KPROBE)
		list_add(
			&health->notes,
			_("Return probes come from a small pool, so calls that overlap may be lost."));
}

static struct watch *describe(const struct plan *plan)
{
	struct watch *watch = watch_new(plan->name);

	watch->is_pair = plan->pair;
	watch->by = g_strdup(plan->by);
	for (unsigned int i = 0; i < plan->members->len; i++) {
		const struct member *member = plan->members->pdata[i];

		if (!plan->pair)
			list_append(&watch->members, member->label);
		for (unsigned int k = 0; k < member->keys->len && i < 16; k++)
			list_add(&watch->keys, g_array_index(member->keys, struct key, k).name);
	}
	for (int side = 0; plan->pair && side < 2; side++)
		list_append(&watch->members, plan->events[side]->label);
	describe_cost(plan, &watch->health);
	return watch;
}

static bool open_source(struct watch_source *self, const struct source_request *request,
			bool last_resort, GError **error)
{
	const struct watch_config *config;
	bool by_caller;

	self->plan = plan_new(request, last_resort, error);
	self->gate = self->plan ? gate_open(request->spec, &request->launch, error) : NULL;
	if (!self->gate)
		return false;
	config = &self->plan->config;
	by_caller = g_strcmp0(self->plan->by, "caller") == 0;
	if (config->keeps || config->waits || by_caller)
		self->symbols = kernel_symbols(request->kernel, by_caller ? error : NULL);
	if (by_caller && (!self->symbols || !symbols_need_addresses(self->symbols, error)))
		return false;
	self->description = describe(self->plan);
	/* The registers that pair its two ends have differed between kernels. */
	if (strstr(self->description->health.engine, "kprobe.session") &&
	    !self->description->health.cost)
		return fail(error, ERROR_UNSUPPORTED,
			    _("kprobe.session does not work on this kernel"));
	self->hooks = hooks_open(self->plan, self->gate, last_resort, request->progress, error);
	if (!self->hooks)
		return false;
	self->since = clock_now();
	self->description->health.skipped = g_strdupv(self->plan->skipped);
	self->labels = labels_new(self->plan, self->symbols);
	self->cause = cause_new(self->hooks, self->symbols);
	return true;
}

struct source *source_open_bpf_watch(const struct source_request *request, bool last_resort,
				     GError **error)
{
	static const struct source_ops ops = { drain, report, stop, resume, close_source, cut };
	struct watch_source *self = g_new0(struct watch_source, 1);

	self->source = (struct source){ &ops, .fd = -1 };
	if (open_source(self, request, last_resort, error))
		return &self->source;
	close_source(&self->source);
	return NULL;
}
