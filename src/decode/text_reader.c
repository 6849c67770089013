/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "decode/text_reader.h"

#include "decode/text_records.h"
#include "decode/text_scan.h"

#define TAB_STOP 8
#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct text_reader {
	struct assembler *assembler;
	struct names *names;
	struct text_records *records;
	GString *partial; /* a line that began in the last piece */
	GString *mended;
	bool begun, has_cpus, ends_in_returns;
	uint64_t lines, understood, untimed, overwritten;
	uint64_t unreadable, first_unreadable;
	uint64_t first_time, last_time;
	char *kernel;
};

static char *label(void *data, uint64_t function)
{
	return g_strdup(names_text(data, function));
}

struct text_reader *text_reader_new(const struct assembler_setup *setup)
{
	struct text_reader *reader = g_new0(struct text_reader, 1);
	struct assembler_setup own = *setup;

	reader->names = names_new();
	own.labeller = (struct labeller){ label, reader->names };
	reader->assembler = assembler_new(&own);
	reader->records = text_records_new(reader->assembler, reader->names);
	reader->partial = g_string_new(NULL);
	reader->mended = g_string_new(NULL);
	return reader;
}

void text_reader_free(struct text_reader *reader)
{
	if (!reader)
		return;
	text_records_free(reader->records);
	assembler_free(reader->assembler);
	names_free(reader->names);
	g_string_free(reader->partial, TRUE);
	g_string_free(reader->mended, TRUE);
	g_free(reader->kernel);
	g_free(reader);
}

struct assembler *text_reader_assembler(struct text_reader *reader)
{
	return reader->assembler;
}

/* Ends a copied line as the parser needs it, and returns the end of its text. */
static const char *terminate(GString *line)
{
	static const char tail[1 + TEXT_LINE_SLACK] = "\n";

	g_string_append_len(line, tail, sizeof(tail));
	return line->str + line->len - sizeof(tail);
}

/* What mail puts before a line, the console's time before a dump, or a mark of the encoding. */
static const char *skip_prefixes(const char *at)
{
	for (;;) {
		const char *first = scan_spaces(at), *next;
		uint64_t time;

		if ((next = scan_word(first, BYTE_ORDER_MARK)) || (next = scan_word(first, ">")) ||
		    (next = scan_word(first, "^C")) ||
		    (*first == '[' && (next = scan_decimal(scan_spaces(first + 1), 1, &time)) &&
		     (next = scan_word(next, "]"))))
			at = next;
		else
			return at;
	}
}

/* Undoes what editors, mail, web pages and colour do to a line, and parses it again. */
static void parse_mended(struct text_reader *reader, struct text_line *line, const char *start,
			 const char *end)
{
	GString *mended = g_string_truncate(reader->mended, 0);

	for (const char *at = start; at < end; at++) {
		if (*at == '\t') {
			g_string_append_len(mended, "        ", TAB_STOP - mended->len % TAB_STOP);
		} else if (scan_word(at, NO_BREAK_SPACE)) {
			g_string_append_c(mended, ' ');
			at++;
		} else if (scan_word(at, "\033[")) {
			at += 2 + strspn(at + 2, "0123456789;");
		} else if (*at != '\r') {
			g_string_append_c(mended, *at);
		}
	}
	end = terminate(mended);
	text_line_parse(line, skip_prefixes(mended->str), end);
}

static void parse(struct text_reader *reader, struct text_line *line, const char *start,
		  const char *end)
{
	if (end > start && end[-1] == '\r')
		end--;
	if (end - start > TEXT_MAX_LINE) {
		line->kind = TEXT_UNREADABLE;
		return;
	}
	text_line_parse(line, start, end);
	/* A prefix would pass for a part of the task's name, and an odd space for one of a function's. */
	if (line->kind == TEXT_UNREADABLE || (*start != ' ' && line->cpu == TEXT_NONE) ||
	    (line->task.start && !g_ascii_isalnum(*line->task.start) && *line->task.start != '<') ||
	    (line->function.start && (signed char)*line->function.start < 0))
		parse_mended(reader, line, start, end);
}

static bool is_call(const struct text_line *line)
{
	return line->kind == TEXT_ENTRY || line->kind == TEXT_EXIT || line->kind == TEXT_LEAF;
}

static void note_kernel(struct text_reader *reader, const char *start, const char *end)
{
	const char *title = scan_find(start, end, " latency trace v");
	const char *release = title ? scan_find(title, end, " on ") : NULL;

	if (release && !reader->kernel)
		reader->kernel = g_strstrip(g_strndup(release + 4, end - release - 4));
}

static void take_line(struct text_reader *reader, const char *start, const char *end)
{
	struct text_line line;

	reader->lines++;
	parse(reader, &line, start, end);
	if (line.kind == TEXT_FILLER) {
		note_kernel(reader, start, end);
		return;
	}
	if (line.kind == TEXT_OVERWRITTEN) {
		reader->overwritten += line.duration;
		return;
	}
	/* The rest of a line whose start is cut off may look whole, but for its CPU. */
	if (line.kind == TEXT_UNREADABLE ||
	    (!reader->understood && reader->has_cpus && line.cpu == TEXT_NONE) ||
	    !text_records_take(reader->records, &line)) {
		if (!reader->unreadable++)
			reader->first_unreadable = reader->lines;
		return;
	}
	reader->understood++;
	reader->untimed += (line.kind == TEXT_EXIT || line.kind == TEXT_LEAF) &&
			   line.duration == DURATION_UNKNOWN;
	/* The first line may have lost the leading digits of its time. */
	if (line.time && (!reader->first_time ||
			  (reader->understood == 2 && line.time / 2 > reader->first_time)))
		reader->first_time = line.time;
	reader->last_time = MAX(reader->last_time, line.time);
}

static void look_ahead(struct text_reader *reader, const char *piece, size_t length)
{
	g_autoptr(GString) copy = g_string_new_len(piece, (gssize)length);
	const char *end = terminate(copy) + 1, *text = copy->str;
	struct text_line line;
	unsigned int calls = 0;

	for (const char *at = text, *stop; at < end && calls < 2; at = stop + 1) {
		stop = memchr(at, '\n', end - at);
		parse(reader, &line, at, stop);
		calls += is_call(&line);
		reader->has_cpus = calls == 2 && line.cpu != TEXT_NONE;
	}
	for (const char *at = text, *start; (at = scan_find(at, end, "=>")); at++) {
		start = memrchr(text, '\n', at - text);
		at = memchr(at, '\n', end - at);
		parse(reader, &line, start ? start + 1 : text, at);
		if (line.kind == TEXT_SWITCH)
			text_records_foresee(reader->records, &line);
	}
}

/* For lines that cannot be parsed where they lie. Returns what follows the newline, if any. */
static const char *take_copied(struct text_reader *reader, const char *text, const char *end)
{
	const char *newline = memchr(text, '\n', end - text);
	GString *partial = reader->partial;

	if (partial->len <= TEXT_MAX_LINE)
		g_string_append_len(partial, text, (newline ? newline : end) - text);
	if (!newline)
		return end;
	end = terminate(partial);
	take_line(reader, partial->str, end);
	g_string_truncate(partial, 0);
	return newline + 1;
}

static void take_piece(struct text_reader *reader, const char *text, size_t length)
{
	const char *end = text + length;
	const char *last =
		length > TEXT_LINE_SLACK ? memrchr(text, '\n', length - TEXT_LINE_SLACK) : NULL;

	if (!reader->begun)
		look_ahead(reader, text, length);
	reader->begun = true;
	if (reader->partial->len)
		text = take_copied(reader, text, end);
	while (last && text <= last) {
		const char *newline = memchr(text, '\n', end - text);

		take_line(reader, text, newline);
		text = newline + 1;
	}
	while (text < end)
		text = take_copied(reader, text, end);
	text_records_flush(reader->records, false);
}

void text_reader_take(struct text_reader *reader, const char *text, size_t length)
{
	const char *stop = reader->begun ? NULL : memchr(text, '\r', length);
	g_autofree char *copy = NULL;

	reader->ends_in_returns |= stop && stop + 1 < text + length && !memchr(text, '\n', length);
	if (reader->ends_in_returns && length) {
		text = copy = g_memdup2(text, length);
		for (char *at = copy; (at = memchr(at, '\r', copy + length - at));)
			*at = '\n';
	}
	take_piece(reader, text, length);
}

bool text_reader_end(struct text_reader *reader, GError **error)
{
	if (reader->partial->len)
		text_reader_take(reader, "\n", 1);
	text_records_flush(reader->records, true);
	assembler_flush(reader->assembler, UINT64_MAX);
	if (reader->understood)
		return true;
	if (!reader->unreadable)
		return fail(error, ERROR_FAILED, _("it holds no records"));
	return fail(error, ERROR_FAILED,
		    _("it is not a snapshot, a trace.dat or the text of a function graph"));
}

static void add_note(struct health *health, char *note)
{
	list_add(&health->notes, note);
	g_free(note);
}

void text_reader_report(struct text_reader *reader, struct snapshot *snapshot)
{
	struct health health = { .lost = reader->overwritten,
				 .unreadable = reader->unreadable,
				 .engine = g_strdup("file") };

	if (reader->unreadable)
		add_note(&health,
			 g_strdup_printf(_("The first line that was not understood is line %llu."),
					 (unsigned long long)reader->first_unreadable));
	if (reader->untimed)
		list_add(&health.notes, _("The text has calls without a duration."));
	snapshot->elapsed = reader->last_time - reader->first_time;
	if (reader->kernel) {
		g_free(snapshot->kernel);
		snapshot->kernel = g_strdup(reader->kernel);
	}
	assembler_report(reader->assembler, snapshot, snapshot->elapsed, &health);
	health_clear(&health);
}
