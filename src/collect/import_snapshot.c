/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/importer.h"
#include "decode/snapshot_json.h"
#include "model/merge.h"

struct state {
	struct import *import;
	struct snapshot *snapshot;
};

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
	GString *text = import->buffer;
	g_autoptr(snapshot_t) saved = NULL;

	if (!input_ended(import->input) && text->len <= SNAPSHOT_MAX_BYTES) {
		import->progress = input_progress(import->input) / 2;
		return input_read(import->input, text, IMPORT_PIECE, error);
	}
	saved = snapshot_json_read(text->str, text->len, error);
	state->snapshot = saved ? snapshot_select(saved, import->spec, error) : NULL;
	if (!state->snapshot)
		return false;
	if (import->sink && import->spec->graph == GRAPH_TRACE && state->snapshot->graph)
		replay(state->snapshot, import->sink);
	import->done = true;
	return true;
}

static struct snapshot *report_snapshot(void *data)
{
	struct state *state = data;

	return state->snapshot ? snapshot_ref(state->snapshot) : NULL;
}

static void close_snapshot(void *data)
{
	struct state *state = data;

	snapshot_unref(state->snapshot);
	g_free(state);
}

const struct importer snapshot_importer = { open_snapshot, step_snapshot, report_snapshot,
					    close_snapshot };
