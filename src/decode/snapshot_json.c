/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "decode/snapshot_json.h"

#include "decode/json.h"

struct reader {
	GStringChunk *strings; /* owns the texts being read; NULL if their struct does */
	GString *text; /* the last that was read */
	uint64_t *buckets; /* BUCKET_COUNT zeroes, between histograms */
	GError **error;
};

static bool read_value(struct reader *reader, const struct field *field, struct json json,
		       void *place);

static bool wrong(struct reader *reader, const char *name)
{
	return fail(reader->error, ERROR_FAILED, _("\"%s\" is missing or has an impossible value"),
		    name);
}

static bool is_array(struct json json)
{
	return json_begins(json, '[');
}

static bool is_object(struct json json)
{
	return json_begins(json, '{');
}

static const char *text_of(struct reader *reader, struct json json)
{
	return json_string(json, reader->text);
}

static bool next_number(struct json_items *items, uint64_t *value)
{
	return json_whole_number(json_next(items), false, value);
}

static bool member_number(struct json object, const char *key, uint64_t *value)
{
	return json_whole_number(json_member(object, key), false, value);
}

static bool integer_of(struct reader *reader, const struct field *field, struct json json,
		       uint64_t *value)
{
	const char *text;
	bool flag, valid;

	switch (field->type) {
	case FIELD_FLAG:
		valid = json_flag(json, &flag);
		*value = flag;
		return valid;
	case FIELD_WORD:
		text = text_of(reader, json);
		for (*value = 0; text && field->words[*value]; ++*value)
			if (g_str_equal(field->words[*value], text))
				return true;
		return false;
	case FIELD_REGISTER:
		text = text_of(reader, json);
		return text && g_str_has_prefix(text, "0x") &&
		       g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, value, NULL);
	case FIELD_PARENT:
		*value = NODE_NONE;
		return !json.token || json_whole_number(json, false, value);
	default:
		return json_whole_number(json, field->type == FIELD_SIGNED, value);
	}
}

static bool read_integer(struct reader *reader, const struct field *field, struct json json,
			 void *place)
{
	uint64_t value;

	if (!integer_of(reader, field, json, &value))
		return false;
	field_store(field, place, value);
	return field_load(field, place) == value;
}

static bool read_text(struct reader *reader, struct json json, char **place)
{
	const char *text = text_of(reader, json);

	if (text && reader->strings) {
		*place = g_string_chunk_insert_const(reader->strings, text);
	} else if (text) {
		g_free(*place);
		*place = g_strdup(text);
	}
	return text;
}

static bool read_list(struct reader *reader, struct json json, GStrv *list)
{
	struct json_items items = json_items(json);

	*list = json_has_next(&items) ? g_new0(char *, json_length(json) + 1) : NULL;
	for (char **item = *list; json_has_next(&items); item++) {
		*item = g_strdup(text_of(reader, json_next(&items)));
		if (!*item)
			return false;
	}
	return is_array(json);
}

static bool read_counts(struct json json, uint32_t *counts, size_t room)
{
	struct json_items items = json_items(json);
	uint64_t count;

	for (size_t i = 0; json_has_next(&items); i++) {
		if (i == room || !next_number(&items, &count) || count > UINT32_MAX)
			return false;
		counts[i] = count;
	}
	return is_array(json);
}

/* Settings of the run itself, such as the output, are never taken from a file. */
static bool read_spec(struct reader *reader, struct json json, struct spec *spec)
{
	for (const struct setting *setting = settings; setting->name; setting++) {
		struct json value = json_member(json, setting->name);
		bool done;

		if (!value.token || setting->group == GROUP_RUN)
			continue;
		if (setting->type == SETTING_LIST)
			done = read_list(reader, value, (GStrv *)((char *)spec + setting->offset));
		else
			done = text_of(reader, value) &&
			       spec_set(spec, setting, reader->text->str, NULL);
		if (!done)
			return wrong(reader, setting->name);
	}
	return is_object(json);
}

static bool read_object(struct reader *reader, const struct shape *shape, struct json json,
			char *object)
{
	struct reader inner = *reader;

	inner.strings = shape->strings ? *(GStringChunk **)(object + shape->strings) : NULL;
	if (!is_object(json))
		return false;
	for (const struct field *field = shape->fields; field->name; field++)
		if (!read_value(&inner, field, json_member(json, field->name),
				object + field->offset))
			return false;
	return true;
}

static bool read_pointer(struct reader *reader, const struct shape *shape, struct json json,
			 void **place)
{
	if (!*place)
		*place = shape->create();
	return read_object(reader, shape, json, *place);
}

static bool read_objects(struct reader *reader, const struct shape *shape, struct json json,
			 GPtrArray *all)
{
	for (struct json_items items = json_items(json); json_has_next(&items);) {
		void *object = shape->create();

		g_ptr_array_add(all, object);
		if (!read_object(reader, shape, json_next(&items), object))
			return false;
	}
	return is_array(json);
}

static bool read_table(struct reader *reader, const struct shape *shape, struct json json,
		       GArray *rows)
{
	size_t length = json_length(json_member(json, shape->fields[0].name));
	size_t stride = g_array_get_element_size(rows);

	if (length > SNAPSHOT_MAX_ROWS)
		return false;
	g_array_set_size(rows, length);
	if (length)
		memset(rows->data, 0, length * stride);
	for (const struct field *field = shape->fields; field->name; field++) {
		struct json column = json_member(json, field->name);
		struct json_items cells = json_items(column);

		if (!column.token && !(field->required && length))
			continue;
		if (!is_array(column) || json_length(column) != length)
			return wrong(reader, field->name);
		for (size_t i = 0; i < length; i++)
			if (!read_value(reader, field, json_next(&cells),
					rows->data + i * stride + field->offset))
				return false;
	}
	return is_object(json);
}

/* They are gathered first, as a histogram that grew a bucket at a time would be copied for each. */
static bool read_buckets(struct reader *reader, struct json lows, struct json counts,
			 struct histogram *histogram)
{
	struct json_items next_low = json_items(lows), next_count = json_items(counts);
	uint32_t first = BUCKET_COUNT, end = 0;
	uint64_t low, count, sum = 0;

	while (json_has_next(&next_low) || json_has_next(&next_count)) {
		if (!next_number(&next_low, &low) || !next_number(&next_count, &count) ||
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
	return is_array(lows) && is_array(counts);
}

static bool read_linear(struct reader *reader, struct json json, struct histogram *histogram)
{
	struct json counts = json_member(json, "linear_count");
	struct json_items items = json_items(counts);
	uint64_t left = histogram->count;
	uint32_t rows;

	if (!read_object(reader, &layout_shape, json_member(json, "linear"),
			 (char *)&histogram->linear) ||
	    !layout_is_sound(&histogram->linear))
		return false;
	rows = layout_linear_rows(&histogram->linear);
	if (json_length(counts) != rows)
		return false;
	histogram->exact = g_new0(uint64_t, rows);
	for (uint32_t i = 0; i < rows; i++) {
		if (!next_number(&items, &histogram->exact[i]) || histogram->exact[i] > left)
			return false;
		left -= histogram->exact[i];
	}
	return !left;
}

static bool read_histogram(struct reader *reader, struct json json, struct histogram *histogram)
{
	uint64_t count;

	if (!read_buckets(reader, json_member(json, "bucket_low_ns"),
			  json_member(json, "bucket_count"), histogram) ||
	    !member_number(json, "count", &count) ||
	    !member_number(json, "sum_ns", &histogram->sum) ||
	    !member_number(json, "min_ns", &histogram->min) ||
	    !member_number(json, "max_ns", &histogram->max))
		return false;
	if (count != histogram->count)
		return fail(reader->error, ERROR_FAILED,
			    _("the buckets of a histogram do not add up to its count"));
	return (!count || histogram->min <= histogram->max) &&
	       (!json_member(json, "linear").token || read_linear(reader, json, histogram));
}

static bool read_present(struct reader *reader, const struct field *field, struct json json,
			 void *place)
{
	switch (field->type) {
	case FIELD_TEXT:
		return read_text(reader, json, place);
	case FIELD_LIST:
	case FIELD_NOTES:
		return read_list(reader, json, place);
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
		return read_integer(reader, field, json, place);
	}
}

/* The innermost failure names its field. */
static bool read_value(struct reader *reader, const struct field *field, struct json json,
		       void *place)
{
	if ((!json.token && !field->required) || read_present(reader, field, json, place))
		return true;
	return !*reader->error && wrong(reader, field->name);
}

static bool check_kind(struct reader *reader, struct json json, size_t end, size_t length)
{
	if (g_strcmp0(text_of(reader, json_member(json, "format")), SNAPSHOT_FORMAT) != 0)
		return fail(reader->error, ERROR_FAILED,
			    _("this is JSON, but not a snapshot of fntop"));
	return end == length ||
	       fail(reader->error, ERROR_FAILED,
		    _("more follows the snapshot at byte %zu; to merge files, give -i for each"),
		    end);
}

static bool check_version(struct reader *reader, struct json json)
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
	size_t end = 0;
	g_autofree struct json_token *tokens = schema_check_size(text, length, error) ?
						       json_parse(text, length, &end, error) :
						       NULL;
	g_autofree uint64_t *buckets = g_new0(uint64_t, BUCKET_COUNT);
	g_autoptr(GString) last_text = g_string_new(NULL);
	g_autoptr(spec_t) spec = spec_new();
	g_autoptr(snapshot_t) snapshot = snapshot_new(spec);
	struct reader reader = { NULL, last_text, buckets, error };
	struct json json = { text, tokens };
	GError *fault = NULL;

	if (!tokens || !check_kind(&reader, json, end, length))
		return NULL;
	reader.error = &fault;
	if (check_version(&reader, json) &&
	    read_object(&reader, &snapshot_shape, json, (char *)snapshot) &&
	    snapshot_verify(snapshot, &fault))
		return complete(g_steal_pointer(&snapshot));
	if (!g_error_matches(fault, FNTOP_ERROR, ERROR_UNSUPPORTED))
		g_prefix_error(&fault, _("the snapshot is damaged: "));
	g_propagate_error(error, fault);
	return NULL;
}
