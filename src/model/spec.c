/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/spec.h"

#include <inttypes.h>
#include <string.h>

#define MAX_ID (1 << 22) /* the kernel's largest pid_max */
#define MAX_ID_RANGE 65536
#define DEFAULT_LINEAR_ROWS 20

#define FIELD(type, spec, setting) (*(type *)((char *)(spec) + (setting)->offset))

static const struct spec defaults = { .min_latency = TIME_UNSET };

static const size_t field_sizes[] = {
	[SETTING_FLAG] = sizeof(bool),
	[SETTING_NUMBER] = sizeof(uint64_t),
	[SETTING_TIME] = sizeof(uint64_t),
	[SETTING_SIZE] = sizeof(uint64_t),
	[SETTING_CHOICE] = sizeof(unsigned int),
	[SETTING_TEXT] = sizeof(char *),
	[SETTING_LIST] = sizeof(GStrv),
	[SETTING_IDS] = sizeof(GArray *),
	[SETTING_THRESHOLD] = sizeof(struct threshold),
};

struct spec *spec_new(void)
{
	return spec_copy(&defaults);
}

struct spec *spec_copy(const struct spec *spec)
{
	struct spec *copy = g_memdup2(spec, sizeof(*spec));

	for (const struct setting *setting = settings; setting->name; setting++) {
		void **field = &FIELD(void *, copy, setting);

		if (setting->type == SETTING_TEXT)
			*field = g_strdup(*field);
		else if (setting->type == SETTING_LIST)
			*field = g_strdupv(*field);
		else if (setting->type == SETTING_IDS && *field)
			*field = g_array_copy(*field);
		else if (setting->type == SETTING_IDS)
			*field = g_array_new(false, false, sizeof(uint32_t));
	}
	return copy;
}

void spec_unset(struct spec *spec, const struct setting *setting)
{
	if (setting->type == SETTING_IDS) {
		g_array_set_size(FIELD(GArray *, spec, setting), 0);
		return;
	}
	if (setting->type == SETTING_TEXT)
		g_free(FIELD(char *, spec, setting));
	if (setting->type == SETTING_LIST)
		g_strfreev(FIELD(GStrv, spec, setting));
	memcpy(&FIELD(char, spec, setting), &FIELD(const char, &defaults, setting),
	       field_sizes[setting->type]);
}

void spec_free(struct spec *spec)
{
	if (!spec)
		return;
	for (const struct setting *setting = settings; setting->name; setting++) {
		spec_unset(spec, setting);
		if (setting->type == SETTING_IDS)
			g_array_unref(FIELD(GArray *, spec, setting));
	}
	g_free(spec);
}

static bool parse_number(const char *text, uint64_t max, uint64_t *number)
{
	g_autofree char *copy = g_strstrip(g_strdup(text));

	return g_ascii_string_to_unsigned(copy, 10, 0, max, number, NULL);
}

static bool parse_ids(const char *text, GArray *ids, GError **error)
{
	g_auto(GStrv) items = g_strsplit(*text ? text : ",", ",", -1);
	unsigned int before = ids->len;

	for (char **item = items; *item; item++) {
		char *dash = strchr(*item, '-');
		uint64_t first, last;

		if (dash)
			*dash = '\0';
		if (!parse_number(*item, MAX_ID, &first) ||
		    !parse_number(dash ? dash + 1 : *item, MAX_ID, &last) || last < first ||
		    ids->len + last - first >= MAX_ID_RANGE) {
			g_array_set_size(ids, before);
			return fail(error, ERROR_USAGE,
				    _("'%s' is not a list of numbers such as 0,2-3"), text);
		}
		for (uint32_t id = first; id <= last; id++)
			g_array_append_val(ids, id);
	}
	return true;
}

static bool parse_choice(const char *text, const char *const *choices, unsigned int *index,
			 GError **error)
{
	g_autofree char *all = g_strjoinv(", ", (char **)choices);

	for (unsigned int i = 0; choices[i]; i++) {
		if (strcmp(choices[i], text) == 0) {
			*index = i;
			return true;
		}
	}
	return fail(error, ERROR_USAGE, _("'%s' is none of %s"), text, all);
}

static bool parse_threshold(const char *text, uint64_t unit, struct threshold *threshold,
			    GError **error)
{
	struct threshold parsed = { 0 };
	char *end;

	if (*text == 'p') {
		parsed.percentile = g_ascii_strtod(text + 1, &end);
		if (*end || !(parsed.percentile > 0 && parsed.percentile < 100))
			return fail(error, ERROR_USAGE, _("'%s' is not a percentile such as p99"),
				    text);
	} else if (!text_parse_time(text, unit, &parsed.ns, error)) {
		return false;
	}
	if (!parsed.percentile)
		parsed.ns = MAX(parsed.ns, 1); /* zero would read as unset */
	*threshold = parsed;
	return true;
}

bool spec_set(struct spec *spec, const struct setting *setting, const char *text, GError **error)
{
	uint64_t unit = setting->bare_unit ? setting->bare_unit : spec_layout(spec).unit;
	void *field = &FIELD(char, spec, setting);
	unsigned int yes;
	char *copy;

	switch (setting->type) {
	case SETTING_FLAG:
		if (!parse_choice(text, (const char *const[]){ "no", "yes", NULL }, &yes, error))
			return false;
		*(bool *)field = yes;
		return true;
	case SETTING_NUMBER:
		return parse_number(text, INT32_MAX, field) ||
		       fail(error, ERROR_USAGE, _("'%s' is not a whole number"), text);
	case SETTING_TIME:
		return text_parse_time(text, unit, field, error);
	case SETTING_SIZE:
		return text_parse_size(text, field, error);
	case SETTING_CHOICE:
		return parse_choice(text, setting->choices, field, error);
	case SETTING_TEXT:
		copy = g_strdup(text);
		g_free(*(char **)field);
		*(char **)field = copy;
		return true;
	case SETTING_LIST:
		/* A command may repeat a word; every other list is a set. */
		(field == &spec->command ? list_append : list_add)(field, text);
		return true;
	case SETTING_IDS:
		return parse_ids(text, *(GArray **)field, error);
	case SETTING_THRESHOLD:
		return parse_threshold(text, unit, field, error);
	}
	g_assert_not_reached();
}

static char *format_ids(const GArray *ids)
{
	GString *out = g_string_new(NULL);

	for (unsigned int i = 0; i < ids->len; i++)
		g_string_append_printf(out, "%s%u", i ? "," : "", g_array_index(ids, uint32_t, i));
	return g_string_free(out, false);
}

static char *format_threshold(const struct threshold *threshold)
{
	char digits[G_ASCII_DTOSTR_BUF_SIZE];

	if (threshold->ns)
		return g_strdup(text_exact_time(threshold->ns).text);
	g_ascii_formatd(digits, sizeof(digits), "%.15g", threshold->percentile);
	return g_strconcat("p", digits, NULL);
}

static char *format_size(uint64_t bytes)
{
	const char *unit = "BKMG";

	for (; bytes % 1024 == 0 && unit[1]; unit++)
		bytes /= 1024;
	return g_strdup_printf("%" PRIu64 "%c", bytes, *unit);
}

static char *format_field(const struct setting *setting, const void *field)
{
	switch (setting->type) {
	case SETTING_FLAG:
		return g_strdup("yes");
	case SETTING_NUMBER:
		return g_strdup_printf("%" PRIu64, *(const uint64_t *)field);
	case SETTING_TIME:
		return g_strdup(text_exact_time(*(const uint64_t *)field).text);
	case SETTING_SIZE:
		return format_size(*(const uint64_t *)field);
	case SETTING_CHOICE:
		return g_strdup(setting->choices[*(const unsigned int *)field]);
	case SETTING_IDS:
		return format_ids(*(GArray *const *)field);
	case SETTING_THRESHOLD:
		return format_threshold(field);
	default:
		return g_strdup(*(char *const *)field);
	}
}

GStrv spec_get(const struct spec *spec, const struct setting *setting)
{
	const void *field = &FIELD(const char, spec, setting);
	GStrv texts;

	if (!memcmp(field, &FIELD(const char, &defaults, setting), field_sizes[setting->type]) ||
	    (setting->type == SETTING_IDS && !(*(GArray *const *)field)->len))
		return NULL;
	if (setting->type == SETTING_LIST)
		return g_strdupv(*(const GStrv *)field);
	texts = g_new0(char *, 2);
	texts[0] = format_field(setting, field);
	return texts;
}

bool spec_check(const struct spec *spec, GError **error)
{
	struct layout layout = spec_layout(spec);

	if (layout.range > BUCKET_CLAMP || layout.min > BUCKET_CLAMP ||
	    spec->max_latency > BUCKET_CLAMP)
		return fail(error, ERROR_USAGE, _("histogram rows cannot reach past %s"),
			    text_time(BUCKET_CLAMP).text);
	if (layout.max && layout.max < layout.min + MAX(layout.range, 1))
		return fail(
			error, ERROR_USAGE,
			_("max-latency must be at least min-latency plus bucket-range, which is %s"),
			text_exact_time(layout.min + MAX(layout.range, 1)).text);
	if (layout.range && (layout.max - layout.min) / layout.range + 3 > LAYOUT_MAX_ROWS)
		return fail(
			error, ERROR_USAGE,
			_("that makes more than %d rows; widen bucket-range or lower max-latency"),
			LAYOUT_MAX_ROWS - 1);
	if (spec->comm && !*spec->comm)
		return fail(error, ERROR_USAGE, _("--comm needs the name of a task"));
	if (spec->interval && spec->interval < 10 * NS_PER_MS)
		return fail(error, ERROR_USAGE, _("the interval must be at least 10ms"));
	return true;
}

char *spec_fingerprint(const struct spec *spec, unsigned int restarts)
{
	GString *out = g_string_new(NULL);

	for (const struct setting *setting = settings; setting->name; setting++) {
		g_auto(GStrv) texts = setting->restarts & restarts ? spec_get(spec, setting) : NULL;

		for (char **text = texts; text && *text; text++)
			g_string_append_printf(out, "%s=%zu:%s;", setting->name, strlen(*text),
					       *text);
	}
	return g_string_free(out, false);
}

struct layout spec_layout(const struct spec *spec)
{
	struct layout layout = {
		.range = spec->bucket_range,
		.min = spec->min_latency == TIME_UNSET ? spec->bucket_range : spec->min_latency,
		.max = spec->max_latency,
		.unit = spec->nsec ? 1 : NS_PER_US,
	};

	if (layout.range && !layout.max)
		layout.max = layout.min + DEFAULT_LINEAR_ROWS * layout.range;
	return layout;
}

bool spec_focuses(const struct spec *spec, const char *watch)
{
	return !spec->focus || strcmp(spec->focus, watch) == 0;
}

bool spec_keeps_calls(const struct spec *spec)
{
	return spec->keep || spec->errors || spec->slow.ns || spec->slow.percentile > 0;
}

bool spec_needs_results(const struct spec *spec)
{
	return spec->retval || spec->retval_hex || spec->errors;
}

bool spec_targets_command(const struct spec *spec)
{
	return spec->command && !spec->all && !spec->pids->len && !spec->tids->len &&
	       !spec->cpus->len && !spec->comm && !spec->cgroup;
}

char *spec_describe_target(const struct spec *spec)
{
	static const char *const names[] = { "pid", "tid", "cpu", "comm", "cgroup" };
	g_autoptr(GString) out = g_string_new(NULL);

	if (spec_targets_command(spec))
		return text_printable(spec->command[0]);
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_auto(GStrv) texts = spec_get(spec, setting_find(names[i]));

		if (texts)
			g_string_append_printf(out, "%s%s %s", out->len ? ", " : "", names[i],
					       *texts);
	}
	return text_printable(out->len ? out->str : _("all tasks"));
}
