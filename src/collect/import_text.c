/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/importer.h"
#include "decode/text_reader.h"

/* Small enough to stay in the processor's cache between the read and the parse. */
#define TEXT_PIECE (128 << 10)

struct state {
	struct import *import;
	struct spec *spec;
	struct text_reader *reader;
};

static void *open_text(struct import *import, GError **error)
{
	g_autoptr(spec_t) spec = import_spec(import, error);
	struct assembler_setup setup;
	struct state *state;

	if (!spec)
		return NULL;
	if (spec->pairs || spec->nosleep_time)
		return fail_null(error, ERROR_FAILED,
				 _("event pairs and nosleep-time need a trace.dat, not text"));
	setup = import_setup(import, spec);
	state = g_new0(struct state, 1);
	state->import = import;
	state->reader = text_reader_new(&setup);
	state->spec = g_steal_pointer(&spec);
	import_admit_threads(text_reader_assembler(state->reader), state->spec);
	if (import->once)
		input_pass_once(import->input);
	return state;
}

static bool step_text(void *data, GError **error)
{
	struct state *state = data;
	struct import *import = state->import;

	text_reader_take(state->reader, import->buffer->str, import->buffer->len);
	import->progress = input_progress(import->input);
	import->done = input_ended(import->input);
	if (import->done)
		return text_reader_end(state->reader, error);
	return input_read(import->input, g_string_truncate(import->buffer, 0), TEXT_PIECE, error);
}

static struct snapshot *report_text(void *data)
{
	struct state *state = data;
	struct snapshot *snapshot = snapshot_new(state->spec);

	text_reader_report(state->reader, snapshot);
	return snapshot;
}

static void close_text(void *data)
{
	struct state *state = data;

	text_reader_free(state->reader);
	spec_free(state->spec);
	g_free(state);
}

const struct importer text_importer = { open_text, step_text, report_text, close_text };
