/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "decode/snapshot_json.h"

#include <json.h>
#include <math.h>

#define MAX_NESTING 32

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

struct reader {
	GStringChunk *strings; /* owns the texts being read; NULL if their struct does */
	uint64_t *buckets; /* BUCKET_COUNT zeroes, between histograms */
	GError **error;
};

static bool read_value(struct reader *reader, const struct field *field, json_object *json,
		       void *place);

static bool wrong(struct reader *reader, const char *name)
{
	return fail(reader->error, ERROR_FAILED, _("\"%s\" is missing or has an impossible value"),
		    name);
}

static bool is_array(json_object *json)
{
	return json_object_is_type(json, json_type_array);
}

static bool is_object(json_object *json)
{
	return json_object_is_type(json, json_type_object);
}

static json_object *member(json_object *json, const char *name)
{
	return json_object_object_get(json, name);
}

static size_t length_of(json_object *json)
{
	return is_array(json) ? json_object_array_length(json) : 0;
}

static const char *text_of(json_object *json)
{
	return json_object_is_type(json, json_type_string) ? json_object_get_string(json) : NULL;
}

/* Tools that know only floating point write 1000 as 1000.0, and large numbers as 1e+17. */
static bool whole_number(json_object *json, bool is_signed, uint64_t *value)
{
	if (json_object_is_type(json, json_type_double)) {
		double number = json_object_get_double(json);

		if (number != floor(number) || fabs(number) >= 0x1p63)
			return false;
	} else if (!json_object_is_type(json, json_type_int)) {
		return false;
	}
	*value = is_signed ? (uint64_t)json_object_get_int64(json) : json_object_get_uint64(json);
	return is_signed || *value || json_object_get_int64(json) == 0;
}

static bool number_at(json_object *array, size_t index, uint64_t *value)
{
	return whole_number(json_object_array_get_idx(array, index), false, value);
}

static bool member_number(json_object *object, const char *key, uint64_t *value)
{
	return whole_number(member(object, key), false, value);
}

static bool integer_of(const struct field *field, json_object *json, uint64_t *value)
{
	const char *text;

	switch (field->type) {
	case FIELD_FLAG:
		*value = json_object_get_boolean(json);
		return json_object_is_type(json, json_type_boolean);
	case FIELD_WORD:
		text = text_of(json);
		for (*value = 0; text && field->words[*value]; ++*value)
			if (g_str_equal(field->words[*value], text))
				return true;
		return false;
	case FIELD_REGISTER:
		text = text_of(json);
		return text && g_str_has_prefix(text, "0x") &&
		       g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, value, NULL);
	case FIELD_PARENT:
		*value = NODE_NONE;
		return !json || whole_number(json, false, value);
	default:
		return whole_number(json, field->type == FIELD_SIGNED, value);
	}
}

static bool read_integer(const struct field *field, json_object *json, void *place)
{
	uint64_t value;

	if (!integer_of(field, json, &value))
		return false;
	field_store(field, place, value);
	return field_load(field, place) == value;
}

static bool read_text(struct reader *reader, json_object *json, char **place)
{
	const char *text = text_of(json);

	if (text && reader->strings) {
		*place = g_string_chunk_insert_const(reader->strings, text);
	} else if (text) {
		g_free(*place);
		*place = g_strdup(text);
	}
	return text;
}

static bool read_list(json_object *json, GStrv *list)
{
	size_t length = length_of(json);

	*list = length ? g_new0(char *, length + 1) : NULL;
	for (size_t i = 0; i < length; i++) {
		(*list)[i] = g_strdup(text_of(json_object_array_get_idx(json, i)));
		if (!(*list)[i])
			return false;
	}
	return is_array(json);
}

static bool read_counts(json_object *json, uint32_t *counts, size_t room)
{
	uint64_t count;

	for (size_t i = 0; i < length_of(json); i++) {
		if (i == room || !number_at(json, i, &count) || count > UINT32_MAX)
			return false;
		counts[i] = count;
	}
	return is_array(json);
}

/* Settings of the run itself, such as the output, are never taken from a file. */
static bool read_spec(struct reader *reader, json_object *json, struct spec *spec)
{
	for (const struct setting *setting = settings; setting->name; setting++) {
		json_object *value = member(json, setting->name);
		bool done;

		if (!value || setting->group == GROUP_RUN)
			continue;
		if (setting->type == SETTING_LIST)
			done = read_list(value, (GStrv *)((char *)spec + setting->offset));
		else
			done = text_of(value) && spec_set(spec, setting, text_of(value), NULL);
		if (!done)
			return wrong(reader, setting->name);
	}
	return is_object(json);
}

static bool read_object(struct reader *reader, const struct shape *shape, json_object *json,
			char *object)
{
	struct reader inner = *reader;

	inner.strings = shape->strings ? *(GStringChunk **)(object + shape->strings) : NULL;
	if (!is_object(json))
		return false;
	for (const struct field *field = shape->fields; field->name; field++)
		if (!read_value(&inner, field, member(json, field->name), object + field->offset))
			return false;
	return true;
}

static bool read_pointer(struct reader *reader, const struct shape *shape, json_object *json,
			 void **place)
{
	if (!*place)
		*place = shape->create();
	return read_object(reader, shape, json, *place);
}

static bool read_objects(struct reader *reader, const struct shape *shape, json_object *json,
			 GPtrArray *all)
{
	for (size_t i = 0; i < length_of(json); i++) {
		void *object = shape->create();

		g_ptr_array_add(all, object);
		if (!read_object(reader, shape, json_object_array_get_idx(json, i), object))
			return false;
	}
	return is_array(json);
}

static bool read_table(struct reader *reader, const struct shape *shape, json_object *json,
		       GArray *rows)
{
	size_t length = length_of(member(json, shape->fields[0].name));
	size_t stride = g_array_get_element_size(rows);

	if (length > SNAPSHOT_MAX_ROWS)
		return false;
	g_array_set_size(rows, length);
	if (length)
		memset(rows->data, 0, length * stride);
	for (const struct field *field = shape->fields; field->name; field++) {
		json_object *column = member(json, field->name);

		if (!column && !(field->required && length))
			continue;
		if (!is_array(column) || length_of(column) != length)
			return wrong(reader, field->name);
		for (size_t i = 0; i < length; i++)
			if (!read_value(reader, field, json_object_array_get_idx(column, i),
					rows->data + i * stride + field->offset))
				return false;
	}
	return is_object(json);
}

/* They are gathered first, as a histogram that grew a bucket at a time would be copied for each. */
static bool read_buckets(struct reader *reader, json_object *lows, json_object *counts,
			 struct histogram *histogram)
{
	uint32_t first = BUCKET_COUNT, end = 0;
	uint64_t low, count, sum = 0;

	if (!is_array(lows) || !is_array(counts) || length_of(lows) != length_of(counts))
		return false;
	for (size_t i = 0; i < length_of(lows); i++) {
		if (!number_at(lows, i, &low) || !number_at(counts, i, &count) ||
		    count > INT64_MAX - sum)
			return false;
		if (!count)
			continue;
		sum += count;
		reader->buckets[bucket_of(low)] += count;
		first = MIN(first, bucket_of(low));
		end = MAX(end, bucket_of(low) + 1);
	}
	if (sum) {
		histogram_add_buckets(histogram, first, reader->buckets + first, end - first);
		memset(reader->buckets + first, 0, (end - first) * sizeof(*reader->buckets));
	}
	return true;
}

static bool read_linear(struct reader *reader, json_object *json, struct histogram *histogram)
{
	json_object *counts = member(json, "linear_count");
	uint64_t left = histogram->count;
	uint32_t rows;

	if (!read_object(reader, &layout_shape, member(json, "linear"),
			 (char *)&histogram->linear) ||
	    !layout_is_sound(&histogram->linear))
		return false;
	rows = layout_linear_rows(&histogram->linear);
	if (length_of(counts) != rows)
		return false;
	histogram->exact = g_new0(uint64_t, rows);
	for (uint32_t i = 0; i < rows; i++) {
		if (!number_at(counts, i, &histogram->exact[i]) || histogram->exact[i] > left)
			return false;
		left -= histogram->exact[i];
	}
	return !left;
}

static bool read_histogram(struct reader *reader, json_object *json, struct histogram *histogram)
{
	uint64_t count;

	if (!read_buckets(reader, member(json, "bucket_low_ns"), member(json, "bucket_count"),
			  histogram) ||
	    !member_number(json, "count", &count) ||
	    !member_number(json, "sum_ns", &histogram->sum) ||
	    !member_number(json, "min_ns", &histogram->min) ||
	    !member_number(json, "max_ns", &histogram->max))
		return false;
	if (count != histogram->count)
		return fail(reader->error, ERROR_FAILED,
			    _("the buckets of a histogram do not add up to its count"));
	return (!count || histogram->min <= histogram->max) &&
	       (!member(json, "linear") || read_linear(reader, json, histogram));
}

static bool read_present(struct reader *reader, const struct field *field, json_object *json,
			 void *place)
{
	switch (field->type) {
	case FIELD_TEXT:
		return read_text(reader, json, place);
	case FIELD_LIST:
	case FIELD_NOTES:
		return read_list(json, place);
	case FIELD_COUNTS:
		return read_counts(json, place, field->size / sizeof(uint32_t));
	case FIELD_SPEC:
		return read_spec(reader, json, *(struct spec **)place);
	case FIELD_HISTOGRAM:
		return read_histogram(reader, json, place);
	case FIELD_OBJECT:
		return read_object(reader, field->shape, json, place);
	case FIELD_POINTER:
		return read_pointer(reader, field->shape, json, place);
	case FIELD_OBJECTS:
		return read_objects(reader, field->shape, json, *(GPtrArray **)place);
	case FIELD_TABLE:
		return read_table(reader, field->shape, json, *(GArray **)place);
	default:
		return read_integer(field, json, place);
	}
}

/* The innermost failure names its field. */
static bool read_value(struct reader *reader, const struct field *field, json_object *json,
		       void *place)
{
	if ((!json && !field->required) || read_present(reader, field, json, place))
		return true;
	return !*reader->error && wrong(reader, field->name);
}

static json_object *parse(const char *text, size_t length, GError **error)
{
	g_autoptr(json_tokener) tokener = json_tokener_new_ex(MAX_NESTING);
	g_autoptr(json_object) json = json_tokener_parse_ex(tokener, text, (int)length);
	enum json_tokener_error code = json_tokener_get_error(tokener);
	size_t end = json_tokener_get_parse_end(tokener);

	if (code == json_tokener_continue)
		return fail_null(error, ERROR_FAILED, _("the JSON is cut off after %zu bytes"),
				 end);
	if (code != json_tokener_success)
		return fail_null(error, ERROR_FAILED, _("the JSON is damaged at byte %zu: %s"), end,
				 json_tokener_error_desc(code));
	if (g_strcmp0(text_of(member(json, "format")), SNAPSHOT_FORMAT) != 0)
		return fail_null(error, ERROR_FAILED,
				 _("this is JSON, but not a snapshot of fntop"));
	if (end < length)
		return fail_null(
			error, ERROR_FAILED,
			_("more follows the snapshot at byte %zu; to merge files, give -i for each"),
			end);
	return g_steal_pointer(&json);
}

static bool check_version(struct reader *reader, json_object *json)
{
	uint64_t version;

	if (!member_number(json, "version", &version) || !version)
		return wrong(reader, "version");
	return version <= SNAPSHOT_VERSION ||
	       fail(reader->error, ERROR_UNSUPPORTED,
		    _("a newer fntop saved this in format %llu, and this one reads up to format %d; upgrade fntop"),
		    (unsigned long long)version, SNAPSHOT_VERSION);
}

static void complete_health(struct health *health)
{
	if (health->reason && !health->engine)
		health->engine = g_strdup("");
}

/* Supplies what the model expects and a file need not hold. */
static struct snapshot *complete(struct snapshot *snapshot)
{
	if (snapshot->graph)
		complete_health(&snapshot->graph->health);
	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		struct watch *watch = snapshot->watches->pdata[i];

		complete_health(&watch->health);
		for (unsigned int j = 0; j < watch->parts->len; j++) {
			struct part *part = watch->parts->pdata[j];

			g_hash_table_insert(watch->part_index, part->label, part);
		}
	}
	return snapshot;
}

struct snapshot *snapshot_json_read(const char *text, size_t length, GError **error)
{
	g_autoptr(json_object) json =
		schema_check_size(text, length, error) ? parse(text, length, error) : NULL;
	g_autofree uint64_t *buckets = g_new0(uint64_t, BUCKET_COUNT);
	g_autoptr(spec_t) spec = spec_new();
	g_autoptr(snapshot_t) snapshot = snapshot_new(spec);
	GError *fault = NULL;
	struct reader reader = { NULL, buckets, &fault };

	if (!json)
		return NULL;
	if (check_version(&reader, json) &&
	    read_object(&reader, &snapshot_shape, json, (char *)snapshot) &&
	    snapshot_verify(snapshot, &fault))
		return complete(g_steal_pointer(&snapshot));
	if (!g_error_matches(fault, FNTOP_ERROR, ERROR_UNSUPPORTED))
		g_prefix_error(&fault, _("the snapshot is damaged: "));
	g_propagate_error(error, fault);
	return NULL;
}
