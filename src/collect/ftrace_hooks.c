/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/ftrace_hooks.h"

#include "collect/calibration.h"
#include "decode/merger.h"
#include "kernel/claims.h"
#include "kernel/control.h"
#include "kernel/ring.h"
#include "model/pattern.h"

/* Each word of set_graph_function makes the kernel look up every symbol. */
#define MAX_ROOT_WORDS 8

static const struct value_option {
	const char *name, *file;
	size_t offset;
	bool recorded_always;
} value_options[] = {
	{ "args", "options/funcgraph-args", offsetof(struct spec, args) },
	{ "retaddr", "options/funcgraph-retaddr", offsetof(struct spec, retaddr) },
	{ "retval", "options/funcgraph-retval", offsetof(struct spec, retval), true },
	{ "retval-hex", "options/funcgraph-retval", offsetof(struct spec, retval_hex), true },
	{ "--errors", "options/funcgraph-retval", offsetof(struct spec, errors), true },
};

const char *ftrace_missing_value(const char *tracefs, const struct spec *spec)
{
	for (size_t i = 0; i < G_N_ELEMENTS(value_options); i++)
		if (G_STRUCT_MEMBER(bool, spec, value_options[i].offset) &&
		    !control_exists(tracefs, value_options[i].file))
			return value_options[i].name;
	return NULL;
}

static bool record_values(struct instance *instance, const struct spec *spec, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(value_options); i++) {
		const struct value_option *option = &value_options[i];

		if (G_STRUCT_MEMBER(bool, spec, option->offset) && !option->recorded_always &&
		    control_exists(instance->folder, option->file) &&
		    !instance_set_graph_option(instance, option->file, error))
			return false;
	}
	return true;
}

/* Line numbers need no search and tell namesakes apart, but they shift when a module comes or goes. */
static bool write_functions(struct instance *instance, const char *file, const GPtrArray *functions,
			    GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GString) lines = g_string_new(NULL);
	g_autofree char *text = NULL;
	g_auto(GStrv) set = NULL;
	bool same;

	for (unsigned int i = 0; i < functions->len; i++) {
		const struct function *function = functions->pdata[i];

		g_string_append_printf(lines, "%s%u", i ? " " : "", function->line);
		g_hash_table_add(names, (void *)function->name);
	}
	if (!instance_set(instance, file, lines->str, error))
		return false;
	text = control_read(instance->folder, file);
	set = g_strsplit(text ? text : "", " ", -1);
	same = g_strv_length(set) == functions->len;
	for (char **name = set; same && *name; name++)
		same = g_hash_table_contains(names, *name);
	return same ||
	       fail(error, ERROR_FAILED,
		    _("the kernel's functions changed while they were being chosen; try again"));
}

bool ftrace_set_filter(struct instance *instance, const GPtrArray *functions, GError **error)
{
	return write_functions(instance, "set_ftrace_filter", functions, error);
}

static GStrv root_names(const struct selection *selection)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	for (unsigned int i = 0; i < selection->roots->len; i++)
		g_strv_builder_add(names,
				   ((const struct function *)selection->roots->pdata[i])->name);
	return selection->roots->len ? g_strv_builder_end(names) : NULL;
}

/* The roots by name if they are few, or else the globs that chose them; NULL if neither will do. */
static GStrv root_words(const struct spec *spec, const struct selection *selection)
{
	GStrv words = NULL;

	if (selection->roots->len <= MAX_ROOT_WORDS)
		return root_names(selection);
	for (char **root = spec->roots; *root; root++) {
		size_t plain = strspn(*root, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.*?");
		g_autofree char *word = g_strdup_printf(
			"%.*s%s", (int)plain, *root, plain && (*root)[plain - 1] == '*' ? "" : "*");

		if (g_ascii_isdigit(*word) || g_str_equal(word, "*") ||
		    list_length(words) == MAX_ROOT_WORDS) {
			g_strfreev(words);
			return NULL;
		}
		list_add(&words, word);
	}
	return words;
}

const char *ftrace_obstacle(const struct instance *instance, const struct selection *selection)
{
	g_auto(GStrv) names = root_names(selection);

	return claims_obstacle(instance->tracefs, instance->folder, names);
}

static bool start_graph(struct instance *instance, const struct spec *spec,
			const struct selection *selection, GError **error)
{
	g_auto(GStrv) words = root_words(spec, selection);
	const char *obstacle;

	if (!instance_claim_graph(instance, words, error))
		return false;
	obstacle = ftrace_obstacle(instance, selection);
	if (obstacle)
		return fail(
			error, ERROR_BUSY,
			_("another tracer is running, and its %s in tracefs would hide calls from this one"),
			obstacle);
	return record_values(instance, spec, error) &&
	       instance_set(instance, "current_tracer", "function_graph", error);
}

bool ftrace_hook(struct instance *instance, const struct spec *spec,
		 const struct selection *selection, GError **error)
{
	if (selection->hooked ? !ftrace_set_filter(instance, selection->hooked, error) :
				!instance_set(instance, "set_ftrace_filter", "", error))
		return false;
	if (!selection->hooked && selection->never->len &&
	    !write_functions(instance, "set_ftrace_notrace", selection->never, error))
		return false;
	if (spec->tracer == TRACER_GRAPH)
		return start_graph(instance, spec, selection, error);
	if (spec->call_graph && !selection->hooked && !spec->unsafe)
		return fail(
			error, ERROR_USAGE,
			_("a stack for every call of every function can stall the machine; choose functions with -T, or pass --unsafe"));
	return instance_set(instance, "current_tracer", "function", error) &&
	       instance_set(instance, "options/func_stack_trace", spec->call_graph ? "1" : "0",
			    error);
}

/* Reads what the calibration has recorded, and returns the median duration. */
static uint64_t read_floor(struct instance *instance, struct lookup *lookup)
{
	char *patterns[] = { CALIBRATION_PATTERN, NULL };
	g_autoptr(spec_t) spec = spec_new();
	g_autoptr(snapshot_t) snapshot = snapshot_new(spec);
	g_autoptr(assembler_t) assembler = assembler_new(&(struct assembler_setup){
		.spec = spec, .functions = patterns, .labeller = lookup_labeller(lookup) });
	struct tep_handle *tep = instance_formats(instance, NULL);
	struct ring *ring = tep ? ring_open(instance, NULL) : NULL;

	if (ring) {
		g_autoptr(decoder_t) decoder = decoder_new(tep, assembler, spec, NULL, NULL, NULL);
		g_autoptr(merger_t) merger =
			merger_new(&(struct merger_setup){ decoder, ring->cpus, ring_next, ring });

		merger_run(merger, UINT64_MAX, SIZE_MAX);
		ring_close(ring);
	}
	g_clear_pointer(&tep, tep_free);
	assembler_report(assembler, snapshot, 0, &(struct health){ 0 });
	return histogram_percentile(&snapshot_watch(snapshot, patterns[0])->total, 50);
}

void ftrace_calibrate(struct instance *instance, const struct selection *selection,
		      struct lookup *lookup, struct health *health)
{
	g_autoptr(GPtrArray) probe =
		functions_match(selection->functions, CALIBRATION_PATTERN, NULL);
	uint64_t bare = calibration_time(), hooked;

	if (!probe || !instance_claim_graph(instance, NULL, NULL) ||
	    claims_obstacle(instance->tracefs, instance->folder, NULL) ||
	    !ftrace_set_filter(instance, probe, NULL) ||
	    !instance_set(instance, "current_tracer", "function_graph", NULL))
		return;
	instance_set(instance, "tracing_on", "1", NULL);
	hooked = calibration_time();
	instance_set(instance, "tracing_on", "0", NULL);
	health->cost = hooked - MIN(hooked, bare);
	health->floor = read_floor(instance, lookup);
	health->floor = MIN(health->floor, health->cost);
	instance_set(instance, "current_tracer", "nop", NULL);
}
