/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/ftrace.h"

#include "collect/calibration.h"
#include "collect/ftrace_hooks.h"
#include "collect/recording.h"
#include "model/meter.h"

/* The BPF hooks call these again and again, and tracing them would make the hooks far slower. */
static const char *const spared[] = { "__rcu_read_*",
				      "migrate_disable",
				      "migrate_enable",
				      "is_endbr",
				      "copy_from_kernel_nofault*",
				      "preempt_count_*",
				      "unwind_*",
				      "__unwind_start",
				      "*stack_access_ok",
				      "get_stack_info*",
				      "*orc_*find*",
				      "*kernel_text_address",
				      "is_bpf_text_address",
				      "bpf_ksym_find",
				      NULL };

struct ftrace {
	struct source source;
	struct recording_setup setup;
	struct spec *spec;
	struct selection *selection;
	struct health health;
	const struct line_sink *sink;
	struct recording *recording; /* NULL while it is stopped */
	uint64_t started, elapsed; /* `elapsed` holds the earlier stretches */
};

static void flush_sink(struct ftrace *ftrace)
{
	if (ftrace->sink && !ftrace->sink->flush(ftrace->sink->data))
		ftrace->source.finished = true;
}

static void drain(struct source *source)
{
	struct ftrace *ftrace = (struct ftrace *)source;

	if (ftrace->recording)
		recording_drain(ftrace->recording);
	flush_sink(ftrace);
}

static uint64_t elapsed(const struct ftrace *ftrace)
{
	return ftrace->elapsed + (ftrace->recording ? clock_now() - ftrace->started : 0);
}

static void report(struct source *source, struct snapshot *snapshot)
{
	struct ftrace *ftrace = (struct ftrace *)source;
	unsigned int first = snapshot->watches->len;

	if (ftrace->recording)
		recording_report(ftrace->recording);
	assembler_report(ftrace->setup.assembler, snapshot, elapsed(ftrace), &ftrace->health);
	for (unsigned int i = 0; ftrace->selection && i < ftrace->selection->members->len; i++) {
		struct watch *watch = snapshot->watches->pdata[first + i];

		g_strfreev(watch->members);
		watch->members = g_strdupv(ftrace->selection->members->pdata[i]);
	}
}

static void cut(struct source *source, struct snapshot *snapshot)
{
	struct ftrace *ftrace = (struct ftrace *)source;

	report(source, snapshot);
	ftrace->started = clock_now();
	ftrace->elapsed = ftrace->health.lost = 0;
	assembler_reset(ftrace->setup.assembler, ftrace->started);
}

static void stop(struct source *source)
{
	struct ftrace *ftrace = (struct ftrace *)source;

	if (!ftrace->recording)
		return;
	ftrace->elapsed = elapsed(ftrace);
	recording_finish(ftrace->recording);
	flush_sink(ftrace);
	source->fd = -1;
	g_clear_pointer(&ftrace->recording, recording_free);
}

static bool resume(struct source *source, GError **error)
{
	struct ftrace *ftrace = (struct ftrace *)source;

	assembler_break(ftrace->setup.assembler);
	ftrace->recording = recording_start(&ftrace->setup, error);
	if (!ftrace->recording)
		return false;
	ftrace->setup.launch.held = false;
	ftrace->started = clock_now();
	source->fd = recording_fd(ftrace->recording);
	source->exclusive = recording_is_exclusive(ftrace->recording);
	return true;
}

static void close_source(struct source *source)
{
	struct ftrace *ftrace = (struct ftrace *)source;

	g_clear_pointer(&ftrace->recording, recording_free);
	g_clear_pointer(&ftrace->setup.assembler, assembler_free);
	g_clear_pointer(&ftrace->setup.lookup, lookup_free);
	g_clear_pointer(&ftrace->selection, selection_free);
	g_strfreev(ftrace->setup.pairs);
	health_clear(&ftrace->health);
	spec_free(ftrace->spec);
	g_free(ftrace);
}

static struct ftrace *ftrace_new(const struct source_request *request, const char *reason)
{
	static const struct source_ops ops = { .drain = drain,
					       .report = report,
					       .cut = cut,
					       .stop = stop,
					       .resume = resume,
					       .close = close_source };
	struct ftrace *ftrace = g_new0(struct ftrace, 1);

	ftrace->source = (struct source){ .ops = &ops, .fd = -1 };
	ftrace->spec = spec_copy(request->spec);
	ftrace->health.engine = g_strdup("ftrace");
	ftrace->health.reason = g_strdup(reason);
	ftrace->setup = (struct recording_setup){
		.kernel = request->kernel,
		.spec = ftrace->spec,
		.launch = request->launch,
		.health = &ftrace->health,
	};
	return ftrace;
}

static bool start(struct ftrace *ftrace, GStrv functions, GError **error)
{
	struct recording_setup *setup = &ftrace->setup;
	struct assembler_setup assembly = { ftrace->spec, functions, setup->pairs,
					    .sink = ftrace->sink };

	if (ftrace->selection) {
		setup->selection = ftrace->selection;
		setup->lookup =
			lookup_new(setup->kernel, setup->spec, ftrace->selection->functions, error);
		if (!setup->lookup)
			return false;
		assembly.labeller = lookup_labeller(setup->lookup);
	}
	setup->assembler = assembler_new(&assembly);
	if (!resume(&ftrace->source, error))
		return false;
	assembler_reset(setup->assembler, ftrace->started);
	return true;
}

struct source *ftrace_open_graph(const struct source_request *request, const char *reason,
				 GError **error)
{
	const char *tracefs = kernel_tracefs(request->kernel, error);
	struct ftrace *ftrace;

	if (!tracefs)
		return NULL;
	ftrace = ftrace_new(request, reason);
	ftrace->sink = request->sink;
	if (request->spec->tracer == TRACER_GRAPH && ftrace_missing_value(tracefs, request->spec)) {
		ftrace->setup.annotated = true;
		g_free(ftrace->health.engine);
		ftrace->health.engine = g_strdup("ftrace+bpf");
		list_add(
			&ftrace->health.notes,
			_("Values appear soon after a function's first call, but not in code that runs with interrupts off. The hooks that read them add to the times, and hide RCU read locks."));
	}
	ftrace->selection = selection_of_graph(request->kernel, request->spec, error);
	if (ftrace->selection && ftrace->setup.annotated)
		selection_spare(ftrace->selection, (GStrv)spared);
	if (ftrace->selection && start(ftrace, NULL, error))
		return &ftrace->source;
	close_source(&ftrace->source);
	return NULL;
}

bool ftrace_narrow(struct source *source, const GPtrArray *functions, GError **error)
{
	struct ftrace *ftrace = (struct ftrace *)source;
	GPtrArray *hooked = g_ptr_array_copy(ftrace->selection->roots, NULL, NULL);

	g_ptr_array_extend(hooked, (GPtrArray *)functions, NULL, NULL);
	g_clear_pointer(&ftrace->selection->hooked, g_ptr_array_unref);
	ftrace->selection->hooked = hooked;
	return recording_narrow(ftrace->recording, hooked, error);
}

void ftrace_mute(struct source *source)
{
	struct ftrace *ftrace = (struct ftrace *)source;
	g_autoptr(GPtrArray) idle =
		functions_match(ftrace->selection->functions, CALIBRATION_PATTERN, NULL);

	if (idle)
		recording_narrow(ftrace->recording, idle, NULL);
}

static bool focuses_any(const struct spec *spec, GStrv names)
{
	for (char **name = names; name && *name; name++)
		if (spec_focuses(spec, *name))
			return true;
	return false;
}

/* Returns the option that only BPF can serve, or NULL. */
static const char *find_unserved(const struct source_request *request, const char *tracefs)
{
	const struct spec *spec = request->spec;

	if (!focuses_any(spec, request->functions) && !focuses_any(spec, request->pairs))
		return NULL;
	if (spec->by && !meter_has_key(spec->by))
		return "--by";
	if (spec->where)
		return "--where";
	if (spec->off_cpu)
		return "--off-cpu";
	return ftrace_missing_value(tracefs, &(struct spec){ .errors = spec->errors });
}

/* The graph's settings have no bearing on watches. */
static void forget_graph(struct spec *spec)
{
	for (const struct setting *setting = settings; setting->name; setting++)
		if (setting->group == GROUP_GRAPH_OPTS || setting->group == GROUP_FUNC_OPTS)
			spec_unset(spec, setting);
	spec->graph = GRAPH_OFF;
	spec->tracer = TRACER_GRAPH;
}

struct source *source_open_ftrace_watches(const struct source_request *request, GError **error)
{
	const char *tracefs = kernel_tracefs(request->kernel, error);
	const char *unserved = tracefs ? find_unserved(request, tracefs) : NULL;
	struct ftrace *ftrace;

	if (!tracefs)
		return NULL;
	if (unserved)
		return fail_null(error, ERROR_UNSUPPORTED,
				 _("the ftrace engine cannot serve %s here"), unserved);
	ftrace = ftrace_new(
		request, request->spec->engine == ENGINE_FTRACE ? _("chosen with --engine") : NULL);
	forget_graph(ftrace->spec);
	ftrace->setup.pairs = g_strdupv(request->pairs);
	if (request->functions)
		ftrace->selection = selection_of_watches(request->kernel, request->functions,
							 request->spec->disjoint, error);
	if ((ftrace->selection || !request->functions) && start(ftrace, request->functions, error))
		return &ftrace->source;
	close_source(&ftrace->source);
	return NULL;
}
