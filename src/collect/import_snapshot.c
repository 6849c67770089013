/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdatomic.h>

#include "collect/importer.h"
#include "decode/snapshot_json.h"
#include "model/merge.h"

#define WAIT_US 500

/* Parsing cannot be done a slice at a time, so a thread does it, which nobody has to wait for. */
struct parse {
	GString *text;
	struct spec *spec;
	atomic_bool done; /* the next two are set */
	struct snapshot *snapshot;
	GError *error;
};

struct state {
	struct import *import;
	struct parse *parse; /* NULL until the text is read; reference-counted */
};

static void parse_clear(void *data)
{
	struct parse *parse = data;

	spec_free(parse->spec);
	snapshot_unref(parse->snapshot);
	g_clear_error(&parse->error);
}

static void *parse_run(void *data)
{
	struct parse *parse = data;
	struct snapshot *saved =
		snapshot_json_read(parse->text->str, parse->text->len, &parse->error);

	g_string_free(parse->text, TRUE);
	parse->snapshot = saved ? snapshot_select(saved, parse->spec, &parse->error) : NULL;
	snapshot_unref(saved);
	parse->done = true;
	g_atomic_rc_box_release_full(parse, parse_clear);
	return NULL;
}

static struct parse *parse_start(struct import *import)
{
	struct parse *parse = g_atomic_rc_box_new0(struct parse);

	parse->text = g_steal_pointer(&import->buffer);
	parse->spec = spec_copy(import->spec);
	g_thread_unref(g_thread_new("fntop-parse", parse_run, g_atomic_rc_box_acquire(parse)));
	return parse;
}

static void *open_snapshot(struct import *import, GError **error G_GNUC_UNUSED)
{
	struct state *state = g_new0(struct state, 1);

	state->import = import;
	return state;
}

static void replay(const struct snapshot *snapshot, const struct line_sink *sink)
{
	const GArray *lines = snapshot->graph->trace->lines;

	for (unsigned int i = 0; i < lines->len; i++)
		sink->write(sink->data, &g_array_index(lines, struct line, i));
}

static bool step_snapshot(void *data, GError **error)
{
	struct state *state = data;
	struct import *import = state->import;
	struct parse *parse = state->parse;

	if (!parse && !input_ended(import->input) && import->buffer->len <= SNAPSHOT_MAX_BYTES) {
		import->progress = input_progress(import->input) / 2;
		return input_read(import->input, import->buffer, IMPORT_PIECE, error);
	}
	if (!parse)
		parse = state->parse = parse_start(import);
	if (!parse->done) {
		g_usleep(WAIT_US);
		return true;
	}
	if (!parse->snapshot) {
		g_propagate_error(error, g_steal_pointer(&parse->error));
		return false;
	}
	if (import->sink && import->spec->graph == GRAPH_TRACE && parse->snapshot->graph)
		replay(parse->snapshot, import->sink);
	import->done = true;
	return true;
}

static struct snapshot *report_snapshot(void *data)
{
	struct state *state = data;

	return state->import->done ? snapshot_ref(state->parse->snapshot) : NULL;
}

static void close_snapshot(void *data)
{
	struct state *state = data;

	if (state->parse)
		g_atomic_rc_box_release_full(state->parse, parse_clear);
	g_free(state);
}

const struct importer snapshot_importer = { open_snapshot, step_snapshot, report_snapshot,
					    close_snapshot };
