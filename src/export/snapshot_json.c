/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A whole snapshot as JSON. It is written directly, without the cost of a tree of objects. */
#include <inttypes.h>

#include "export/quote.h"
#include "export/writers.h"
#include "model/schema.h"

struct writer {
	GString *out;
	unsigned int depth;
	enum spare spare; /* the last kind of member that is left out */
	bool too_many_rows;
};

static const char *const spare_notes[SPARES] = {
	[SPARE_CALL_TREES] =
		N_("The file would have been too large, so it lacks the trees of kept calls."),
	[SPARE_SINGLES] = N_("The file would have been too large, so it holds only sums."),
	[SPARE_PATHS] = N_(
		"The file would have been too large, so it holds only sums, without call paths or breakdowns."),
};

static void write_value(struct writer *writer, const struct field *field, const void *place);

static void separate(GString *out)
{
	if (out->str[out->len - 1] != '[' && out->str[out->len - 1] != '{')
		g_string_append_c(out, ',');
}

static void new_line(struct writer *writer)
{
	g_string_append_c(writer->out, '\n');
	for (unsigned int i = 0; i < writer->depth; i++)
		g_string_append_c(writer->out, ' ');
}

static void open_object(struct writer *writer)
{
	g_string_append_c(writer->out, '{');
	writer->depth++;
}

static void close_object(struct writer *writer)
{
	writer->depth--;
	new_line(writer);
	g_string_append_c(writer->out, '}');
}

static GString *write_key(struct writer *writer, const char *name)
{
	separate(writer->out);
	new_line(writer);
	quote_json(writer->out, name);
	return g_string_append(writer->out, ": ");
}

static bool is_zero(const void *place, size_t size)
{
	const char *bytes = place;

	for (size_t i = 0; i < size; i++)
		if (bytes[i])
			return false;
	return true;
}

/* Most are left out because a reader gets the same without. Counts are shown even if they are 0. */
static bool is_left_out(const struct writer *writer, const struct field *field, const void *place)
{
	if (field->spare && field->spare <= writer->spare)
		return true;
	switch (field->type) {
	case FIELD_TEXT:
	case FIELD_LIST:
	case FIELD_POINTER:
		return is_zero(place, field->size);
	case FIELD_NOTES:
		return is_zero(place, field->size) && !writer->spare;
	default:
		return false;
	}
}

static void write_members(struct writer *writer, const struct shape *shape, const char *object)
{
	for (const struct field *field = shape->fields; field->name; field++) {
		if (is_left_out(writer, field, object + field->offset))
			continue;
		write_key(writer, field->name);
		write_value(writer, field, object + field->offset);
	}
}

static void write_object(struct writer *writer, const struct shape *shape, const void *object)
{
	open_object(writer);
	write_members(writer, shape, object);
	close_object(writer);
}

static void write_objects(struct writer *writer, const struct shape *shape, const GPtrArray *all)
{
	g_string_append_c(writer->out, '[');
	for (unsigned int i = 0; i < all->len; i++) {
		separate(writer->out);
		write_object(writer, shape, all->pdata[i]);
	}
	g_string_append_c(writer->out, ']');
}

static void write_table(struct writer *writer, const struct shape *shape, GArray *rows)
{
	size_t stride = g_array_get_element_size(rows);

	writer->too_many_rows |= rows->len > SNAPSHOT_MAX_ROWS;
	open_object(writer);
	for (const struct field *field = shape->fields; field->name && rows->len; field++) {
		const char *column = rows->data + field->offset;
		bool needed = field->required || field == shape->fields;

		for (size_t i = 0; i < rows->len && !needed; i++)
			needed = !is_zero(column + i * stride, field->size);
		if (!needed)
			continue;
		g_string_append_c(write_key(writer, field->name), '[');
		for (size_t i = 0; i < rows->len; i++) {
			if (i)
				g_string_append_c(writer->out, ',');
			write_value(writer, field, column + i * stride);
		}
		g_string_append_c(writer->out, ']');
	}
	close_object(writer);
}

static void write_list(GString *out, GStrv list)
{
	g_string_append_c(out, '[');
	for (; list && *list; list++) {
		separate(out);
		quote_json(out, *list);
	}
	g_string_append_c(out, ']');
}

static void write_notes(struct writer *writer, GStrv notes)
{
	g_auto(GStrv) all = g_strdupv(notes);

	if (writer->spare)
		list_add(&all, _(spare_notes[writer->spare]));
	write_list(writer->out, all);
}

static void write_counts(GString *out, const uint32_t *counts, size_t length)
{
	while (length && !counts[length - 1])
		length--;
	g_string_append_c(out, '[');
	for (size_t i = 0; i < length; i++) {
		separate(out);
		quote_number(out, counts[i]);
	}
	g_string_append_c(out, ']');
}

static void write_spec(struct writer *writer, const struct spec *spec)
{
	open_object(writer);
	for (const struct setting *setting = settings; setting->name; setting++) {
		g_auto(GStrv) texts = setting->group == GROUP_RUN ? NULL : spec_get(spec, setting);

		if (texts && setting->type == SETTING_LIST)
			write_list(write_key(writer, setting->name), texts);
		else if (texts)
			quote_json(write_key(writer, setting->name), texts[0]);
	}
	close_object(writer);
}

/* A bucket is named by its lower edge, so that the file does not depend on how they are numbered. */
static void write_buckets(struct writer *writer, const struct histogram *histogram, bool edges)
{
	GString *out = write_key(writer, edges ? "bucket_low_ns" : "bucket_count");

	g_string_append_c(out, '[');
	for (uint32_t i = 0; i < histogram->length; i++) {
		if (!histogram->buckets[i])
			continue;
		separate(out);
		quote_number(out, edges ? bucket_low(histogram->first + i) : histogram->buckets[i]);
	}
	g_string_append_c(out, ']');
}

/* While a kernel counts, the rows can be a call ahead of the buckets or behind. A file's cannot. */
static bool has_exact_rows(const struct histogram *histogram)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; histogram->exact && i < layout_linear_rows(&histogram->linear); i++)
		sum += histogram->exact[i];
	return histogram->exact && sum == histogram->count;
}

static void write_histogram(struct writer *writer, const struct histogram *histogram)
{
	open_object(writer);
	quote_number(write_key(writer, "count"), histogram->count);
	quote_number(write_key(writer, "sum_ns"), histogram->sum);
	quote_number(write_key(writer, "min_ns"), histogram->min);
	quote_number(write_key(writer, "max_ns"), histogram->max);
	write_buckets(writer, histogram, true);
	write_buckets(writer, histogram, false);
	if (has_exact_rows(histogram)) {
		write_key(writer, "linear");
		write_object(writer, &layout_shape, &histogram->linear);
		g_string_append_c(write_key(writer, "linear_count"), '[');
		for (uint32_t i = 0; i < layout_linear_rows(&histogram->linear); i++) {
			separate(writer->out);
			quote_number(writer->out, histogram->exact[i]);
		}
		g_string_append_c(writer->out, ']');
	}
	close_object(writer);
}

static void write_integer(GString *out, const struct field *field, uint64_t value)
{
	if (field->type == FIELD_FLAG) {
		g_string_append(out, value ? "true" : "false");
	} else if (field->type == FIELD_WORD) {
		quote_json(out, field->words[value]);
	} else if (field->type == FIELD_REGISTER) {
		g_string_append_printf(out, "\"0x%" PRIx64 "\"", value);
	} else if (field->type == FIELD_PARENT && value == NODE_NONE) {
		g_string_append(out, "null");
	} else if (field->type == FIELD_SIGNED && (int64_t)value < 0) {
		quote_number(g_string_append_c(out, '-'), -value);
	} else {
		quote_number(out, value);
	}
}

static void write_value(struct writer *writer, const struct field *field, const void *place)
{
	switch (field->type) {
	case FIELD_TEXT:
		quote_json(writer->out, *(char *const *)place);
		break;
	case FIELD_LIST:
		write_list(writer->out, *(const GStrv *)place);
		break;
	case FIELD_NOTES:
		write_notes(writer, *(const GStrv *)place);
		break;
	case FIELD_COUNTS:
		write_counts(writer->out, place, field->size / sizeof(uint32_t));
		break;
	case FIELD_SPEC:
		write_spec(writer, *(struct spec *const *)place);
		break;
	case FIELD_HISTOGRAM:
		write_histogram(writer, place);
		break;
	case FIELD_OBJECT:
		write_object(writer, field->shape, place);
		break;
	case FIELD_POINTER:
		write_object(writer, field->shape, *(void *const *)place);
		break;
	case FIELD_OBJECTS:
		write_objects(writer, field->shape, *(GPtrArray *const *)place);
		break;
	case FIELD_TABLE:
		write_table(writer, field->shape, *(GArray *const *)place);
		break;
	default:
		write_integer(writer->out, field, field_load(field, place));
	}
}

static bool write_snapshot(struct writer *writer, const struct snapshot *snapshot, GError **error)
{
	GString *out = writer->out;
	size_t start = out->len;

	open_object(writer);
	quote_json(write_key(writer, "format"), SNAPSHOT_FORMAT);
	quote_number(write_key(writer, "version"), SNAPSHOT_VERSION);
	quote_json(write_key(writer, "writer"), PACKAGE_STRING);
	write_members(writer, &snapshot_shape, (const char *)snapshot);
	close_object(writer);
	g_string_append_c(out, '\n');
	if (writer->too_many_rows)
		error_set(error, ERROR_FAILED,
			  _("a snapshot may not hold more than %d rows in a table"),
			  SNAPSHOT_MAX_ROWS);
	else if (schema_check_size(out->str + start, out->len - start, error))
		return true;
	g_string_truncate(out, start);
	return false;
}

bool snapshot_json_write(GString *out, const struct snapshot *snapshot, GError **error)
{
	for (enum spare spare = SPARE_NEVER; spare < SPARES; spare++)
		if (write_snapshot(&(struct writer){ out, .spare = spare }, snapshot,
				   spare == SPARES - 1 ? error : NULL))
			return true;
	return false;
}
