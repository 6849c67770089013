/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/recording.h"

#include "collect/annotator.h"
#include "collect/calibration.h"
#include "collect/ftrace_hooks.h"
#include "collect/ftrace_targets.h"
#include "collect/reader.h"
#include "decode/merger.h"
#include "kernel/control.h"
#include "kernel/ring.h"
#include "model/pair.h"

#define DRAIN_BYTES (1 << 20) /* between looks at the clock */
#define INSPECTION_PERIOD NS_PER_S

struct recording {
	struct recording_setup setup;
	struct instance *instance;
	struct tep_handle *tep;
	struct targets targets;
	struct ring *ring;
	struct decoder *decoder;
	struct merger *merger;
	struct annotator *annotator; /* or NULL */
	uint64_t inspected, flushed, drained;
};

static const struct prototype *host_prototype(void *data, uint64_t function)
{
	return lookup_prototype(((struct recording *)data)->setup.lookup, function);
}

static const char *host_place(void *data, uint64_t address, bool offset)
{
	return lookup_place(((struct recording *)data)->setup.lookup, address, offset);
}

static void host_event(void *data, struct tep_event *event, const void *record, size_t size)
{
	targets_see_event(&((struct recording *)data)->targets, event, record, size);
}

/* The kernel marks a loss in the stream, but has room for its size there only now and then. */
static uint64_t host_loss(void *data, unsigned int cpu)
{
	struct recording *recording = data;

	targets_see_loss(&recording->targets);
	return ring_take_lost(recording->ring, recording->instance, cpu);
}

static bool host_annotate(void *data, const struct record *record, struct record_detail *detail)
{
	return annotator_detail(((struct recording *)data)->annotator, record, detail);
}

static bool uses_graph(const struct recording_setup *setup)
{
	return setup->selection && setup->spec->tracer == TRACER_GRAPH;
}

static bool add_event(struct recording *recording, const struct pair_end *end, GError **error)
{
	return !end->event || instance_add_event(recording->instance, recording->tep, end->system,
						 end->event, error);
}

static bool add_pair_events(struct recording *recording, GError **error)
{
	for (char **text = recording->setup.pairs; text && *text; text++) {
		g_autoptr(pair_t) pair = pair_parse(*text, error);

		if (!pair)
			return false;
		if (!add_event(recording, &pair->begin, error) ||
		    !add_event(recording, &pair->end, error) ||
		    !add_event(recording, &pair->also_begin, error))
			return false;
		/* What is matched by a field may end in any task. */
		recording->targets.filters_events &= !pair->begin.field;
	}
	return true;
}

static bool prepare(struct recording *recording, GError **error)
{
	const struct recording_setup *setup = &recording->setup;
	const char *tracefs = kernel_tracefs(setup->kernel, error);
	const struct spec *spec = setup->spec;

	recording->instance = tracefs ? instance_open(tracefs, uses_graph(setup), error) : NULL;
	if (!recording->instance)
		return false;
	if (uses_graph(setup) && !setup->health->cost)
		ftrace_calibrate(recording->instance, setup->selection, setup->lookup,
				 setup->health);
	recording->targets = (struct targets){
		.spec = spec,
		.launch = setup->launch,
		.instance = recording->instance,
		.assembler = setup->assembler,
		.has_functions = setup->selection != NULL,
		.has_pairs = setup->pairs != NULL,
		.filters_events = true,
	};
	recording->tep = instance_formats(recording->instance, error);
	return recording->tep &&
	       ring_configure(recording->instance, spec->cpus, spec->buffer_size, error) &&
	       add_pair_events(recording, error) &&
	       ((spec->graph == GRAPH_OFF && !targets_need_names(spec)) ||
		instance_add_event(recording->instance, recording->tep, "sched", "sched_switch",
				   error)) &&
	       targets_apply(&recording->targets, recording->tep, error);
}

static bool start_reading(struct recording *recording, GError **error)
{
	const struct recording_setup *setup = &recording->setup;
	struct decoder_host host = { recording, host_prototype, host_place, host_event, host_loss };

	if (setup->annotated) {
		host.annotate = host_annotate;
		recording->annotator = annotator_open(setup->kernel, setup->spec, &setup->launch,
						      setup->selection, setup->lookup, error);
		if (!recording->annotator)
			return false;
	}
	recording->decoder = decoder_new(recording->tep, setup->assembler, setup->spec,
					 setup->pairs, &host, error);
	if (!recording->decoder ||
	    (setup->selection &&
	     !ftrace_hook(recording->instance, setup->spec, setup->selection, error)))
		return false;
	recording->ring = ring_open(recording->instance, error);
	if (!recording->ring)
		return false;
	recording->merger = merger_new(&(struct merger_setup){
		.decoder = recording->decoder,
		.cpus = recording->ring->cpus,
		.next = ring_next,
		.data = recording->ring,
		.by_thread = setup->spec->graph == GRAPH_PROFILE,
	});
	return instance_set(recording->instance, "tracing_on", "1", error) &&
	       targets_apply(&recording->targets, recording->tep, error);
}

struct recording *recording_start(const struct recording_setup *setup, GError **error)
{
	struct recording *recording = g_new0(struct recording, 1);

	recording->setup = *setup;
	if (prepare(recording, error) && start_reading(recording, error)) {
		recording->inspected = clock_now();
		return recording;
	}
	recording_free(recording);
	return NULL;
}

int recording_fd(const struct recording *recording)
{
	return recording->ring->fd;
}

bool recording_is_exclusive(const struct recording *recording)
{
	return recording->instance->borrowed;
}

/* Another tool may change the global controls at any time. */
static void inspect(struct recording *recording)
{
	const struct recording_setup *setup = &recording->setup;
	const char *obstacle =
		uses_graph(setup) ? ftrace_obstacle(recording->instance, setup->selection) : NULL;
	g_autofree char *note = NULL;

	if (!obstacle && !control_is(recording->instance->folder, "tracing_on", "1"))
		obstacle = "tracing_on";
	if (!obstacle)
		return;
	note = g_strdup_printf(_("Another tool has changed %s in tracefs, which hides calls."),
			       obstacle);
	list_add(&setup->health->notes, note);
	setup->health->lost = MAX(setup->health->lost, 1);
}

void recording_drain(struct recording *recording)
{
	uint64_t now = clock_now(), horizon = recording->annotator ? now - ANNOTATOR_LAG : now;
	bool done;

	reader_hurry(recording->setup.spec);
	if (recording->annotator)
		annotator_fetch(recording->annotator, recording->drained);
	do
		done = merger_run(recording->merger, horizon, DRAIN_BYTES);
	while (!done && clock_now() - now < DRAIN_TIME);
	if (done)
		recording->drained = horizon;
	if (recording->annotator)
		annotator_learn(recording->annotator);
	if (done && now - recording->flushed > LEAF_PATIENCE) {
		assembler_flush(recording->setup.assembler, now - LEAF_PATIENCE);
		recording->flushed = now;
	}
	if (now - recording->inspected > INSPECTION_PERIOD) {
		inspect(recording);
		recording->inspected = now;
	}
}

void recording_report(struct recording *recording)
{
	if (recording->annotator)
		annotator_report(recording->annotator, recording->setup.health);
}

bool recording_narrow(struct recording *recording, const GPtrArray *functions, GError **error)
{
	return ftrace_set_filter(recording->instance, functions, error);
}

void recording_finish(struct recording *recording)
{
	inspect(recording);
	instance_set(recording->instance, "tracing_on", "0", NULL);
	if (recording->annotator)
		annotator_fetch(recording->annotator, recording->drained);
	recording_report(recording);
	merger_run(recording->merger, UINT64_MAX, SIZE_MAX);
	assembler_flush(recording->setup.assembler, UINT64_MAX);
	recording->setup.health->lost += decoder_unreadable(recording->decoder);
	for (unsigned int cpu = 0; cpu < recording->ring->cpus; cpu++)
		recording->setup.health->lost +=
			ring_take_lost(recording->ring, recording->instance, cpu);
}

void recording_free(struct recording *recording)
{
	g_clear_pointer(&recording->merger, merger_free);
	g_clear_pointer(&recording->decoder, decoder_free);
	g_clear_pointer(&recording->ring, ring_close);
	g_clear_pointer(&recording->tep, tep_free);
	targets_clear(&recording->targets);
	g_clear_pointer(&recording->instance, instance_close);
	g_clear_pointer(&recording->annotator, annotator_close);
	g_free(recording);
}
