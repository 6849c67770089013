/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ui/preferences.h"

#include "model/columns.h"

#define DISPLAY "display"
#define LIST_PREFIX "list "
#define CHOICES(...) ((const char *const[]){ __VA_ARGS__, NULL })

const struct preference preference_table[PREFERENCES] = {
	[PREFER_THEME] = { "theme",
			   N_("Colours: for any background, a dark or a light one, or none"),
			   CHOICES("any", "dark", "light", "mono") },
	[PREFER_MOUSE] = { "mouse", N_("Take the mouse; without it, the terminal selects text"),
			   CHOICES("yes", "no") },
	[PREFER_RECENT] = { "period", N_("Show latency since the start, or of the last interval"),
			    CHOICES("since-start", "last-interval") },
	[PREFER_OUTLIERS] = { "scale", N_("Scale the bars with or without the two outer rows"),
			      CHOICES("all-rows", "without-outliers") },
};

/* The settings of a spec that the file holds too. */
static const struct {
	const char *key, *setting;
} remembered[] = { { "columns", "fields" }, { "interval", "interval" } };

static bool load_choice(struct preferences *preferences, enum preference_id id, GError **error)
{
	const struct preference *preference = &preference_table[id];
	g_autofree char *known = g_strjoinv(", ", (GStrv)preference->choices);
	g_autofree char *text =
		g_key_file_get_string(preferences->file, DISPLAY, preference->name, NULL);

	for (unsigned int i = 0; text && preference->choices[i]; i++) {
		if (g_str_equal(g_strstrip(text), preference->choices[i])) {
			preferences->choice[id] = i;
			return true;
		}
	}
	return !text || fail(error, ERROR_USAGE, _("%s cannot be '%s'; choose from %s"),
			     preference->name, text, known);
}

static bool load_setting(GKeyFile *file, const char *key, const struct setting *setting,
			 struct spec *spec, GError **error)
{
	g_autofree char *text = g_key_file_get_string(file, DISPLAY, key, NULL);
	g_auto(GStrv) given = spec_get(spec, setting);
	g_autoptr(GPtrArray) chosen = NULL;

	/* With an output file, the interval also says how often that is written. */
	if (!text || given || (spec->output && setting->type == SETTING_TIME))
		return true;
	if (setting->offset == offsetof(struct spec, fields)) {
		chosen = columns_parse(text, error);
		if (!chosen)
			return false;
	}
	return spec_set(spec, setting, text, error);
}

bool preferences_load(struct preferences *preferences, const char *folder, struct spec *spec,
		      GError **error)
{
	GError *fault = NULL;

	*preferences = (struct preferences){ .file = g_key_file_new() };
	if (!folder)
		return true;
	preferences->path = g_build_filename(folder, "fntop", "settings.ini", NULL);
	if (!g_file_test(preferences->path, G_FILE_TEST_EXISTS))
		return true;
	preferences->unreadable = !g_key_file_load_from_file(preferences->file, preferences->path,
							     G_KEY_FILE_KEEP_COMMENTS, &fault);
	for (enum preference_id id = 0; id < PREFERENCES; id++)
		load_choice(preferences, id, fault ? NULL : &fault);
	for (size_t i = 0; i < G_N_ELEMENTS(remembered); i++)
		load_setting(preferences->file, remembered[i].key,
			     setting_find(remembered[i].setting), spec, fault ? NULL : &fault);
	if (fault)
		g_propagate_prefixed_error(error, fault, "%s: ", preferences->path);
	return !fault;
}

void preferences_clear(struct preferences *preferences)
{
	g_free(preferences->path);
	g_key_file_unref(preferences->file);
}

void preferences_cycle(struct preferences *preferences, enum preference_id id)
{
	if (!preference_table[id].choices[++preferences->choice[id]])
		preferences->choice[id] = 0;
}

void preferences_note(struct preferences *preferences, const struct spec *spec)
{
	for (enum preference_id id = 0; id < PREFERENCES; id++)
		g_key_file_set_string(preferences->file, DISPLAY, preference_table[id].name,
				      preference_table[id].choices[preferences->choice[id]]);
	for (size_t i = 0; i < G_N_ELEMENTS(remembered); i++) {
		g_auto(GStrv) texts = spec_get(spec, setting_find(remembered[i].setting));

		if (texts)
			g_key_file_set_string(preferences->file, DISPLAY, remembered[i].key,
					      texts[0]);
		else
			g_key_file_remove_key(preferences->file, DISPLAY, remembered[i].key, NULL);
	}
}

static void note_watches(GKeyFile *file, const char *group, const char *key, GStrv watches)
{
	if (watches)
		g_key_file_set_string_list(file, group, key, (const char *const *)watches,
					   list_length(watches));
}

bool preferences_note_list(struct preferences *preferences, const char *name,
			   const struct spec *spec, GError **error)
{
	g_autofree char *group = g_strconcat(LIST_PREFIX, name, NULL);

	if (!*name || strpbrk(name, "[]"))
		return fail(error, ERROR_USAGE, _("a list needs a name, without square brackets"));
	g_key_file_remove_group(preferences->file, group, NULL);
	note_watches(preferences->file, group, "functions", spec->functions);
	note_watches(preferences->file, group, "pairs", spec->pairs);
	return true;
}

GStrv preferences_lists(const struct preferences *preferences)
{
	g_auto(GStrv) groups = g_key_file_get_groups(preferences->file, NULL);
	GStrv names = NULL;

	for (GStrv group = groups; *group; group++)
		if (g_str_has_prefix(*group, LIST_PREFIX))
			list_add(&names, *group + strlen(LIST_PREFIX));
	return names;
}

static void add_watches(GKeyFile *file, const char *group, const char *key, GStrv *watches)
{
	g_auto(GStrv) names = g_key_file_get_string_list(file, group, key, NULL, NULL);

	for (GStrv name = names; name && *name; name++)
		list_add(watches, g_strstrip(*name));
}

void preferences_add_list(const struct preferences *preferences, const char *name,
			  struct spec *spec)
{
	g_autofree char *group = g_strconcat(LIST_PREFIX, name, NULL);

	add_watches(preferences->file, group, "functions", &spec->functions);
	add_watches(preferences->file, group, "pairs", &spec->pairs);
}
