/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "export/spout.h"

#include "export/output.h"

#define SPILL_BYTES (256 << 10)

struct spout {
	GMutex lock;
	struct line_sink sink;
	char *path;
	const struct format *format;
	struct spec *spec;
	struct output *output;
	void *stream; /* NULL between files */
	GString *pending;
	uint64_t written;
	bool has_lines;
	GError *failure;
};

static void spill(struct spout *spout)
{
	if (!spout->failure)
		output_write(spout->output, spout->pending->str, spout->pending->len,
			     &spout->failure);
	spout->written += spout->pending->len;
	g_string_truncate(spout->pending, 0);
}

static void sink_write(void *data, const struct line *line)
{
	struct spout *spout = data;

	g_mutex_lock(&spout->lock);
	spout->has_lines = true;
	if (spout->stream)
		spout->format->stream->line(spout->stream, line);
	if (spout->pending->len >= SPILL_BYTES)
		spill(spout);
	g_mutex_unlock(&spout->lock);
}

static bool sink_flush(void *data)
{
	struct spout *spout = data;
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&spout->lock);

	if (spout->output && spout->pending->len)
		spill(spout);
	return !spout->failure && !(spout->output && output_is_unheard(spout->output));
}

static void begin_file(struct spout *spout)
{
	spout->output =
		output_open(spout->path, format_output_flags(spout->format, true), &spout->failure);
	spout->written = 0;
	if (spout->output)
		spout->stream = spout->format->stream->begin(spout->pending, spout->spec);
}

static void end_stream(struct spout *spout)
{
	if (spout->stream)
		spout->format->stream->end(g_steal_pointer(&spout->stream));
}

struct spout *spout_open(const char *path, const struct format *format, const struct spec *spec,
			 GError **error)
{
	struct spout *spout = g_new0(struct spout, 1);

	g_mutex_init(&spout->lock);
	spout->sink = (struct line_sink){ sink_write, sink_flush, spout };
	spout->path = g_strdup(path);
	spout->format = format;
	spout->spec = spec_copy(spec);
	spout->pending = g_string_new(NULL);
	begin_file(spout);
	if (spout->output)
		return spout;
	g_propagate_error(error, g_steal_pointer(&spout->failure));
	spout_free(spout);
	return NULL;
}

void spout_free(struct spout *spout)
{
	if (!spout)
		return;
	end_stream(spout);
	output_free(spout->output);
	g_string_free(spout->pending, TRUE);
	g_clear_error(&spout->failure);
	spec_free(spout->spec);
	g_free(spout->path);
	g_mutex_clear(&spout->lock);
	g_free(spout);
}

const struct line_sink *spout_sink(struct spout *spout)
{
	return &spout->sink;
}

bool spout_has_lines(const struct spout *spout)
{
	return spout->has_lines;
}

uint64_t spout_size(struct spout *spout)
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&spout->lock);

	return spout->written + spout->pending->len;
}

bool spout_commit(struct spout *spout, const char *name, bool again, GError **error)
{
	g_autoptr(output_t) output = NULL;
	GError *failure = NULL;

	g_mutex_lock(&spout->lock);
	end_stream(spout);
	spill(spout);
	output = g_steal_pointer(&spout->output);
	if (spout->failure)
		failure = g_error_copy(spout->failure);
	else if (again)
		begin_file(spout);
	g_mutex_unlock(&spout->lock);

	/* Waiting for the disk must not hold up the lines. */
	if (!failure)
		return output_commit(output, name, error);
	g_propagate_error(error, failure);
	return false;
}
