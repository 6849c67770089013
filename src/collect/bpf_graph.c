/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/bpf_graph.h"

#include "collect/calibration.h"
#include "collect/probe_events.h"
#include "collect/probe_sums.h"
#include "collect/reader.h"

struct bpf_graph {
	struct source source;
	struct spec *spec;
	const struct line_sink *sink;
	struct selection *selection;
	GPtrArray *others; /* the hooked functions that are no roots */
	struct lookup *lookup;
	struct probes *probes;
	struct probe_sums *sums; /* either this, */
	struct probe_events *events; /* or these two */
	struct assembler *assembler;
	struct health health;
	struct health hooks; /* as of the last stop */
	struct histogram floor; /* the calls of the calibration */
	uint64_t lost_seen, lost_before, unmatched_before;
	uint64_t started, elapsed, flushed;
	enum hook_choice root_hook, other_hook;
	bool may_outgrow;
};

static void take_event(void *data, const struct graph_event *event, size_t size)
{
	static const uint8_t kinds[] = { [EVENT_ENTRY] = RECORD_ENTRY,
					 [EVENT_EXIT] = RECORD_EXIT,
					 [EVENT_SWITCH] = RECORD_SWITCH };
	struct bpf_graph *graph = data;
	struct record_detail detail = { 0 };
	struct record record = { kinds[event->kind],	      event->context,
				 .tid = event->tid,	      .cpu = event->cpu,
				 .depth = event->depth,	      .time = event->time,
				 .function = event->function, .duration = event->duration };

	if (graph->probes->state->calibrating) {
		if (event->kind == EVENT_EXIT)
			histogram_add(&graph->floor, event->duration);
		return;
	}
	if (event->kind == EVENT_SWITCH || (event->kind == EVENT_ENTRY && !event->depth))
		assembler_name_thread(graph->assembler,
				      event->kind == EVENT_SWITCH ? event->function : event->tid,
				      (const char *)event->name);
	if (probe_events_detail(graph->events, event, size, &detail))
		record.detail = &detail;
	assembler_feed(graph->assembler, &record, 1);
}

static void read_events(struct bpf_graph *graph, uint64_t deadline)
{
	uint64_t lost = graph->probes->state->lost, now = clock_now();

	probe_events_read(graph->events, deadline);
	if (lost != graph->lost_seen)
		assembler_feed(graph->assembler,
			       &(struct record){ RECORD_LOSS, .time = now,
						 .duration = lost - graph->lost_seen },
			       1);
	graph->lost_seen = lost;
	if (!graph->probes->state->open || now - graph->flushed > LEAF_PATIENCE) {
		assembler_flush(graph->assembler,
				graph->probes->state->open ? now - LEAF_PATIENCE : UINT64_MAX);
		graph->flushed = now;
	}
	if (graph->sink && !graph->sink->flush(graph->sink->data))
		graph->source.finished = true;
}

static void drain(struct source *source)
{
	struct bpf_graph *graph = (struct bpf_graph *)source;

	if (graph->events) {
		reader_hurry(graph->spec);
		read_events(graph, clock_now() + DRAIN_TIME);
	}
}

static uint64_t elapsed(const struct bpf_graph *graph)
{
	return graph->elapsed + (graph->probes->state->open ? clock_now() - graph->started : 0);
}

/* Its counts run from the start, whatever was reset since. */
static struct health read_health(struct bpf_graph *graph)
{
	const struct graph_state *state = graph->probes->state;
	struct health health = { 0 };

	if (state->open)
		hookset_report(graph->probes->hookset, &health);
	else
		health_merge(&health, &graph->hooks);
	graph->source.outgrown |= graph->may_outgrow && state->open && health.lost;
	health.reason = g_strdup(graph->health.reason);
	health.cost = graph->health.cost;
	health.floor = graph->health.floor;
	health.lost += graph->events ? 0 : state->lost;
	health.unmatched = graph->events ? 0 : state->unmatched;
	return health;
}

static void report_and_keep(struct bpf_graph *graph, struct snapshot *snapshot, bool keep)
{
	struct health health = read_health(graph);

	health.lost -= MIN(health.lost, graph->lost_before);
	health.unmatched -= graph->unmatched_before;
	if (graph->events) {
		assembler_report(graph->assembler, snapshot, elapsed(graph), &health);
	} else {
		graph_unref(snapshot->graph);
		snapshot->graph = graph_new();
		snapshot->graph->elapsed = elapsed(graph);
		health_merge(&snapshot->graph->health, &health);
		probe_sums_report(graph->sums, snapshot->graph);
	}
	if (!keep) {
		graph->lost_before += health.lost;
		graph->unmatched_before += health.unmatched;
		if (graph->sums)
			probe_sums_forget(graph->sums);
	}
	health_clear(&health);
}

static void report(struct source *source, struct snapshot *snapshot)
{
	report_and_keep((struct bpf_graph *)source, snapshot, true);
}

static void cut(struct source *source, struct snapshot *snapshot)
{
	struct bpf_graph *graph = (struct bpf_graph *)source;

	report_and_keep(graph, snapshot, false);
	graph->started = clock_now();
	graph->elapsed = 0;
	if (graph->assembler)
		assembler_reset(graph->assembler, graph->started);
}

static void stop(struct source *source)
{
	struct bpf_graph *graph = (struct bpf_graph *)source;

	if (!graph->probes->state->open)
		return;
	graph->elapsed = elapsed(graph);
	health_clear(&graph->hooks);
	hookset_report(graph->probes->hookset, &graph->hooks);
	graph->probes->state->open = false;
	hookset_detach(graph->probes->hookset);
	if (graph->events)
		read_events(graph, UINT64_MAX);
}

static bool hook_all(struct bpf_graph *graph, struct progress *progress, GError **error)
{
	const GPtrArray *roots = graph->selection->roots;
	unsigned int hooked;

	probes_free_slots(graph->probes);
	if (graph->assembler)
		assembler_break(graph->assembler);
	hooked = probes_hook(graph->probes, roots, true, graph->root_hook, progress);
	if (!progress_take(progress, 0, error) ||
	    (roots->len && !probes_need(graph->probes, hooked, error)))
		return false;
	hooked += probes_hook(graph->probes, graph->others, false, graph->other_hook, progress);
	if (!progress_take(progress, 0, error) || !probes_need(graph->probes, hooked, error))
		return false;
	graph->started = clock_now();
	graph->probes->state->open = true;
	return true;
}

static bool resume(struct source *source, GError **error)
{
	return hook_all((struct bpf_graph *)source, NULL, error);
}

void bpf_graph_add(struct source *source, const GPtrArray *functions)
{
	struct bpf_graph *graph = (struct bpf_graph *)source;

	for (unsigned int i = 0; i < functions->len; i++)
		g_ptr_array_add(graph->others, functions->pdata[i]);
	probes_hook(graph->probes, functions, false, graph->other_hook, NULL);
}

static void close_source(struct source *source)
{
	struct bpf_graph *graph = (struct bpf_graph *)source;

	g_clear_pointer(&graph->assembler, assembler_free);
	g_clear_pointer(&graph->events, probe_events_free);
	g_clear_pointer(&graph->sums, probe_sums_free);
	g_clear_pointer(&graph->probes, probes_close);
	g_clear_pointer(&graph->lookup, lookup_free);
	g_clear_pointer(&graph->selection, selection_free);
	g_ptr_array_unref(graph->others);
	health_clear(&graph->health);
	health_clear(&graph->hooks);
	histogram_clear(&graph->floor);
	spec_free(graph->spec);
	g_free(graph);
}

/* Takes the calibration's calls out of the kernel's sums, and returns their mean. */
static uint64_t take_floor(struct probes *probes)
{
	struct graph_sum all = { 0 };

	for (uint32_t node = 0; node < GRAPH_NODES; node++) {
		if (!probes->state->nodes[node])
			continue;
		all = probe_sums_read(probes, node);
		for (uint32_t row = 0; row <= probes->config.row_mask; row++)
			probes->sums[row * GRAPH_NODES + node] = (struct graph_sum){ 0 };
		probes->state->nodes[node] = 0;
	}
	probes->state->node_count = 0;
	/* The longest may hold an interrupt. */
	return all.count > 1 ? (all.time - all.max) / (all.count - 1) : 0;
}

static void calibrate(struct bpf_graph *graph)
{
	g_autoptr(GPtrArray) probe =
		functions_match(graph->selection->functions, CALIBRATION_PATTERN, NULL);
	struct graph_state *state = graph->probes->state;
	uint64_t bare = calibration_time(), hooked, floor;

	state->calibrating = true;
	probes_hook(graph->probes, probe, false, graph->other_hook, NULL);
	hooked = calibration_time();
	hookset_detach(graph->probes->hookset);
	if (graph->events)
		probe_events_read(graph->events, UINT64_MAX);
	floor = graph->events ? histogram_percentile(&graph->floor, 50) : take_floor(graph->probes);
	graph->health.cost = hooked - MIN(hooked, bare);
	graph->health.floor = MIN(floor, graph->health.cost);
	probes_free_slots(graph->probes);
	state->calibrating = false;
	state->lost = state->unmatched = 0;
}

/* The kernel has tested the target at each root call, and a task keeps its right to the end of it. */
static struct assembler *new_assembler(struct bpf_graph *graph)
{
	g_autoptr(spec_t) spec = spec_copy(graph->spec);

	g_array_set_size(spec->cpus, 0);
	g_clear_pointer(&spec->comm, g_free);
	return assembler_new(&(struct assembler_setup){ spec,
							.labeller = lookup_labeller(graph->lookup),
							.sink = graph->sink, .forgetful = true });
}

static bool start(struct bpf_graph *graph, const struct source_request *request, GError **error)
{
	const struct spec *spec = graph->spec;
	bool events = spec->graph == GRAPH_TRACE || spec->thresh || spec->nosleep_time ||
		      spec_keeps_calls(spec);

	graph->probes = probes_open(&(struct probes_setup){ request->kernel, spec, request->launch,
							    .events = events, .switches = events },
				    error);
	if (!graph->probes)
		return false;
	if (events) {
		graph->events =
			probe_events_new(graph->probes, graph->lookup, take_event, graph, error);
		if (!graph->events)
			return false;
		graph->assembler = new_assembler(graph);
	} else {
		graph->sums = probe_sums_new(graph->probes, spec, graph->lookup);
	}
	calibrate(graph);
	if (!hook_all(graph, request->progress, error))
		return false;
	if (events) {
		graph->source.fd = probe_events_fd(graph->events);
		assembler_reset(graph->assembler, graph->started);
	}
	return true;
}

bool bpf_graph_needs_care(const struct source_request *request)
{
	const struct spec *spec = request->spec;

	if (spec->hooks != HOOKS_AUTO || request->careful)
		return spec->hooks != HOOKS_CHEAP;
	return (spec->stdio || spec->light || spec_targets_command(spec)) &&
	       (spec->tids->len != 1 || spec->pids->len) && kernel_preempts();
}

/* --light promises exact counts of the roots only, so the others may have the cheap hooks. */
static void choose_hooks(struct bpf_graph *graph, const struct source_request *request,
			 bool roots_only)
{
	bool care = bpf_graph_needs_care(request);

	graph->root_hook = care ? HOOK_UNPREEMPTED : HOOK_CHEAPEST;
	graph->other_hook =
		roots_only || graph->others->len > HOOKSET_FEW ? HOOK_AS_MANY : HOOK_CHEAPEST;
	if (care && (!roots_only || graph->spec->hooks == HOOKS_LOSSLESS))
		graph->other_hook = HOOK_UNPREEMPTED;
	graph->may_outgrow =
		!care && !roots_only && !graph->spec->stdio && graph->spec->hooks == HOOKS_AUTO;
}

struct source *bpf_graph_open(const struct source_request *request, bool roots_only,
			      const char *reason, GError **error)
{
	static const struct source_ops ops = { .drain = drain,
					       .report = report,
					       .cut = cut,
					       .stop = stop,
					       .resume = resume,
					       .close = close_source };
	struct bpf_graph *graph = g_new0(struct bpf_graph, 1);

	graph->source = (struct source){ .ops = &ops, .fd = -1 };
	graph->spec = spec_copy(request->spec);
	graph->sink = request->sink;
	graph->others = g_ptr_array_new();
	graph->health.reason = g_strdup(reason);
	graph->selection = selection_of_graph(request->kernel, request->spec, error);
	graph->lookup =
		graph->selection ? lookup_new(request->kernel, request->spec, NULL, error) : NULL;
	if (graph->lookup && !roots_only) {
		/* The roots lead the list. */
		for (unsigned int i = graph->selection->roots->len;
		     i < graph->selection->hooked->len; i++)
			g_ptr_array_add(graph->others, graph->selection->hooked->pdata[i]);
	}
	choose_hooks(graph, request, roots_only);
	if (graph->lookup && start(graph, request, error))
		return &graph->source;
	close_source(&graph->source);
	return NULL;
}
