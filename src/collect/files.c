/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source that reads files, one after another, and sums them. */
#include "collect/files.h"

#include "collect/importer.h"
#include "collect/source.h"
#include "model/merge.h"
#include "model/pattern.h"

#define SLICE_US 30000
#define TRIAL_US 200000
#define START_BYTES (4 << 20) /* text is searched this far for its first threads */
#define START_LEAST 64
#define PROGRESS_MOST 0.999

struct files {
	struct source source;
	struct spec *spec;
	const struct line_sink *sink;
	unsigned int index; /* of the file being read */
	struct import import;
	const struct importer *importer; /* NULL until the file's kind is known */
	void *state;
	struct snapshot *sum; /* of the files that are read; or NULL */
	bool stopped;
};

/* The first bytes that tell a kind of file. */
static const struct signature {
	const char *bytes;
	const struct importer *importer;
	const char *refusal; /* untranslated */
} signatures[] = {
	{ "\x17\x08\x44tracing", &dat_importer },
	{ "PERFILE2", NULL, N_("it is a perf.data file, which holds no function graph") },
	{ "\x1f\x8b", NULL, N_("it is compressed; unpack it, or pipe it to -i -") },
	{ "\x28\xb5\x2f\xfd", NULL, N_("it is compressed; unpack it, or pipe it to -i -") },
	{ "\xfd\x37zXZ", NULL, N_("it is compressed; unpack it, or pipe it to -i -") },
	{ "PK\x03\x04", NULL, N_("it is compressed; unpack it, or pipe it to -i -") },
	{},
};

static const struct importer *choose_importer(struct import *import, GError **error)
{
	GString *start = import->buffer;
	const char *first;

	if (!start->len)
		return fail_null(error, ERROR_FAILED, _("it is empty"));
	for (const struct signature *signature = signatures; signature->bytes; signature++)
		if (g_str_has_prefix(start->str, signature->bytes))
			return signature->importer ?
				       signature->importer :
				       fail_null(error, ERROR_FAILED, "%s", _(signature->refusal));
	if (g_str_has_prefix(start->str, "\xff\xfe") || g_str_has_prefix(start->str, "\xfe\xff"))
		input_decode_utf16(import->input, start);
	if (g_str_has_prefix(start->str, "\xef\xbb\xbf"))
		g_string_erase(start, 0, 3);
	first = start->str + strspn(start->str, " \t\r\n");
	/* A text may begin with a bracket too: "[001]" or the time of a console. */
	if (*first == '{' || (*first == '[' && first[1 + strspn(first + 1, " \t\r\n")] == '{'))
		return &snapshot_importer;
	return &text_importer;
}

static bool begin_file(struct files *files, GError **error)
{
	struct import *import = &files->import;
	size_t before;

	if (!import->input) {
		*import = (struct import){
			.input = input_open(files->spec->inputs[files->index], error),
			.buffer = g_string_new(NULL),
			.spec = files->spec,
			.sink = files->sink,
			.once = files->spec->stdio,
		};
		return import->input;
	}
	before = import->buffer->len;
	if (!input_read(import->input, import->buffer, START_BYTES - before, error))
		return false;
	/* A pipe that has fallen silent is not waited for. */
	if (!input_ended(import->input) && import->buffer->len < START_BYTES &&
	    (import->buffer->len > before || before < START_LEAST))
		return true;
	files->importer = choose_importer(import, error);
	files->state = files->importer ? files->importer->open(import, error) : NULL;
	return files->state;
}

static void end_file(struct files *files)
{
	if (files->state)
		files->importer->close(files->state);
	input_free(files->import.input);
	if (files->import.buffer)
		g_string_free(files->import.buffer, TRUE);
	files->import = (struct import){};
	files->state = NULL;
}

static bool step(struct files *files, GError **error)
{
	g_autoptr(snapshot_t) result = NULL;

	if (!files->state)
		return begin_file(files, error);
	if (!files->importer->step(files->state, error))
		return false;
	if (!files->import.done)
		return true;
	result = files->importer->report(files->state);
	end_file(files);
	if (files->sum)
		snapshot_merge(files->sum, result);
	else
		files->sum = g_steal_pointer(&result);
	files->index++;
	return true;
}

static bool holds_watch(const struct snapshot *snapshot, char *name)
{
	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		const struct watch *watch = snapshot->watches->pdata[i];

		if (g_str_equal(watch->name, name) ?
			    watch->is_pair || watch->members || watch->total.count :
			    patterns_match_label((char *[]){ name, NULL }, watch->name))
			return true;
	}
	return false;
}

/* An empty result must not pass for a measurement of nothing. */
static bool check_sum(const struct files *files, GError **error)
{
	GStrv lists[] = { files->spec->functions, files->spec->pairs };
	const struct graph *graph = files->sum->graph;

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		for (GStrv name = lists[i]; name && *name; name++)
			if (!holds_watch(files->sum, *name))
				return fail(
					error, ERROR_FAILED,
					_("the input holds no single calls and no histogram of %s"),
					*name);
	if (files->spec->graph == GRAPH_OFF)
		return true;
	if (!graph)
		return fail(error, ERROR_FAILED,
			    _("the input holds no function graph; try 'fntop latency -i'"));
	return graph->functions->len || graph->trace->lines->len ||
	       fail(error, ERROR_FAILED,
		    _("the input holds no call of a function graph that the options select"));
}

static void files_drain(struct source *source)
{
	struct files *files = (struct files *)source;
	int64_t deadline = g_get_monotonic_time() + SLICE_US;

	while (!source->finished && !files->stopped && g_get_monotonic_time() < deadline) {
		const char *path = files->spec->inputs[files->index];

		if (!path) {
			check_sum(files, &source->failure);
			source->finished = true;
		} else if (!step(files, &source->failure)) {
			g_prefix_error(&source->failure, _("cannot read %s: "),
				       g_str_equal(path, "-") ? _("standard input") : path);
			source->finished = true;
		}
	}
	if (files->sink && !files->sink->flush(files->sink->data))
		source->finished = true;
}

static void note_unfinished(struct snapshot *snapshot)
{
	const char *note = _("Reading was stopped before the end of the input.");
	struct graph *graph = snapshot->graph ? graph_new() : NULL;

	for (unsigned int i = 0; i < snapshot->watches->len; i++)
		list_add(&snapshot_own_watch(snapshot, snapshot->watches->pdata[i])->health.notes,
			 note);
	if (!graph)
		return;
	graph_merge(graph, snapshot->graph);
	list_add(&graph->health.notes, note);
	graph_unref(snapshot->graph);
	snapshot->graph = graph;
}

static void files_report(struct source *source, struct snapshot *snapshot)
{
	struct files *files = (struct files *)source;
	g_autoptr(snapshot_t) part = files->state ? files->importer->report(files->state) : NULL;
	double done = (files->index + files->import.progress) / list_length(files->spec->inputs);

	if (files->sum || part)
		snapshot_adopt(snapshot, files->sum ? files->sum : part);
	if (files->sum && part)
		snapshot_merge(snapshot, part);
	snapshot->live = !source->finished && !files->stopped;
	snapshot->progress = snapshot->live ? MIN(done, PROGRESS_MOST) : 1;
	if (files->stopped && files->spec->inputs[files->index])
		note_unfinished(snapshot);
}

static void files_stop(struct source *source)
{
	((struct files *)source)->stopped = true;
}

static bool files_resume(struct source *source, GError **error G_GNUC_UNUSED)
{
	((struct files *)source)->stopped = false;
	return true;
}

static void files_close(struct source *source)
{
	struct files *files = (struct files *)source;

	end_file(files);
	snapshot_unref(files->sum);
	spec_free(files->spec);
	g_free(files);
}

static const struct source_ops files_ops = {
	.drain = files_drain,
	.report = files_report,
	.cut = files_report, /* what a file holds cannot be counted anew */
	.stop = files_stop,
	.resume = files_resume,
	.close = files_close,
};

static struct files *files_new(const struct source_request *request)
{
	struct files *files = g_new0(struct files, 1);

	/* Two sources must not take from one pipe. */
	files->source = (struct source){ &files_ops, .fd = -1, .exclusive = true };
	files->spec = spec_copy(request->spec);
	files->sink = request->sink;
	return files;
}

/* The screens go on after a spec is refused, but not after a failure; so try the spec out here. */
struct source *source_open_files(const struct source_request *request, GError **error)
{
	struct files *files = files_new(request);
	struct source *source = &files->source;
	int64_t deadline = g_get_monotonic_time() + TRIAL_US;
	bool demanding = spec_is_demanding(files->spec);

	while (!files->spec->stdio && !source->finished &&
	       (g_get_monotonic_time() < deadline ||
		(demanding && files->state && files->importer == &snapshot_importer &&
		 !input_is_pipe(files->import.input))))
		files_drain(source);
	if (!source->failure)
		return source;
	g_propagate_error(error, source->failure);
	files_close(source);
	return NULL;
}

struct snapshot *files_read(const struct spec *spec, const char *path,
			    void (*tell)(void *data, double share), void *data, GError **error)
{
	g_autoptr(snapshot_t) snapshot = snapshot_new(spec);
	struct source *source;

	g_clear_pointer(&snapshot->spec->inputs, g_strfreev);
	list_add(&snapshot->spec->inputs, path);
	source = &files_new(&(struct source_request){ .spec = snapshot->spec })->source;
	for (files_drain(source); !source->finished; files_drain(source))
		if (tell)
			tell(data, ((struct files *)source)->import.progress);
	if (source->failure) {
		g_propagate_error(error, source->failure);
		g_clear_pointer(&snapshot, snapshot_unref);
	} else {
		files_report(source, snapshot);
	}
	files_close(source);
	return g_steal_pointer(&snapshot);
}
