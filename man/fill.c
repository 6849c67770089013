/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * fill TEMPLATE: prints it with each @NAME@ replaced from the program's own tables, so that the
 * manual and the completion cannot fall behind them.
 */
#include <stdio.h>

#include "cli.h"
#include "export/export.h"
#include "model/columns.h"
#include "model/pair.h"
#include "ui/actions.h"

static void append_roff(GString *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '-' || *text == '\\')
			g_string_append_c(out, '\\');
		g_string_append_c(out, *text == '\\' ? 'e' : *text);
	}
}

/* `value` is what follows the name, and may be NULL. */
static void append_item(GString *out, const char *name, const char *joint, const char *value,
			const char *help)
{
	append_roff(g_string_append(out, ".TP\n\\fB"), name);
	g_string_append(out, "\\fR");
	if (value) {
		append_roff(g_string_append(g_string_append(out, joint), "\\fI"), value);
		g_string_append(out, "\\fR");
	}
	append_roff(g_string_append(out, "\n\\&"), help);
	g_string_append(out, ".\n");
}

static void append_word(GString *out, const char *word, const char *suffix)
{
	g_string_append_printf(out, "%s%s%s", out->len ? " " : "", word, suffix);
}

static void append_option(GString *out, const struct setting *setting)
{
	static const char *const scopes[] = {
		[FOR_LATENCY] = "For latency.\n",
		[FOR_PROFILE] = "For profile.\n",
		[FOR_TRACE] = "For trace.\n",
		[FOR_GRAPH] = "For profile and trace.\n",
		[FOR_ALL] = "",
	};
	g_autoptr(GString) name = g_string_new(NULL);
	bool word = cli_is_word(setting);

	if (setting->letter)
		g_string_printf(name, "-%c, ", setting->letter);
	g_string_append_printf(name, "%s%s", word ? "" : "--", setting->flag ?: setting->name);
	append_item(out, name->str, word ? "=" : " ", setting->argument, setting->help);
	g_string_append(out, scopes[setting->commands]);
	if (setting->type == SETTING_LIST)
		g_string_append(out, "May be repeated.\n");
	if (setting->bare_unit)
		g_string_append_printf(out, "A bare 1 means %s.\n",
				       text_exact_time(setting->bare_unit).text);
}

static void fill_options(GString *out)
{
	for (enum setting_group group = 0; group < GROUP_INTERNAL; group++) {
		g_string_append_printf(out, ".SS %s\n", setting_group_title(group));
		if (group == GROUP_GRAPH_OPTS || group == GROUP_FUNC_OPTS)
			g_string_append_printf(out,
					       "The words of\n.BI \\-\\-%s\\-opts \" LIST\"\n"
					       "have commas between them.\n",
					       group == GROUP_GRAPH_OPTS ? "graph" : "func");
		for (const struct setting *setting = settings; setting->name; setting++)
			if (setting->group == group)
				append_option(out, setting);
	}
}

static void fill_keys(GString *out)
{
	for (const struct action *action = actions; action_exists(action); action++) {
		if (action->keys)
			append_item(out, action->keys, NULL, NULL, action->help);
		else
			g_string_append_printf(out, ".SS %s\n", action->label);
	}
}

static void fill_presets(GString *out)
{
	for (const struct preset *preset = presets; preset->name; preset++) {
		append_item(out, preset->name, NULL, NULL, preset->help);
		g_string_append_printf(out, ".br\n\\%%%s\n", preset->events);
	}
}

static void fill_formats(GString *out)
{
	for (const struct format *format = formats; format->name; format++) {
		g_autofree char *help = g_strdup(format->help);

		*help = g_ascii_toupper(*help);
		append_item(out, format->name, ", ", format->extension, help);
	}
}

static void fill_columns(GString *out)
{
	for (const struct column *column = columns; column->name; column++)
		append_item(out, column->name, NULL, NULL, column->help);
}

static void fill_preferences(GString *out)
{
	for (size_t i = 0; i < PREFERENCES; i++) {
		g_autofree char *choices = g_strjoinv("|", (GStrv)preference_table[i].choices);

		append_item(out, preference_table[i].name, "=", choices, preference_table[i].help);
	}
}

static void fill_version(GString *out)
{
	g_string_append(out, PACKAGE_VERSION);
}

static void fill_preset_names(GString *out)
{
	for (const struct preset *preset = presets; preset->name; preset++)
		append_word(out, preset->name, "");
}

static void fill_format_names(GString *out)
{
	for (const struct format *format = formats; format->name; format++)
		append_word(out, format->name, "");
}

static void fill_column_names(GString *out)
{
	for (const struct column *column = columns; column->name; column++)
		append_word(out, column->name, "");
}

static void fill_words_of(GString *out, enum setting_group group)
{
	for (const struct setting *setting = settings; setting->name; setting++)
		if (setting->group == group)
			append_word(out, setting->name, setting->argument ? "=" : "");
}

static void fill_graph_words(GString *out)
{
	fill_words_of(out, GROUP_GRAPH_OPTS);
}

static void fill_function_words(GString *out)
{
	fill_words_of(out, GROUP_FUNC_OPTS);
}

static void fill_flags_with_values(GString *out)
{
	for (const struct setting *setting = settings; setting->name; setting++) {
		if (!setting->argument || cli_is_word(setting))
			continue;
		append_word(out, "--", setting->flag ?: setting->name);
		if (setting->letter)
			append_word(out, "-", (char[]){ setting->letter, '\0' });
	}
}

static const struct {
	const char *mark;
	void (*fill)(GString *out);
} fillers[] = {
	{ "@OPTIONS@\n", fill_options },
	{ "@KEYS@\n", fill_keys },
	{ "@PRESETS@\n", fill_presets },
	{ "@FORMATS@\n", fill_formats },
	{ "@COLUMNS@\n", fill_columns },
	{ "@PREFERENCES@\n", fill_preferences },
	{ "@VERSION@", fill_version },
	{ "@PRESET_NAMES@", fill_preset_names },
	{ "@FORMAT_NAMES@", fill_format_names },
	{ "@COLUMN_NAMES@", fill_column_names },
	{ "@GRAPH_WORDS@", fill_graph_words },
	{ "@FUNCTION_WORDS@", fill_function_words },
	{ "@FLAGS_WITH_VALUES@", fill_flags_with_values },
};

int main(int argc, char **argv)
{
	g_autofree char *template = NULL;
	g_autoptr(GString) text = NULL;

	if (argc != 2 || !g_file_get_contents(argv[1], &template, NULL, NULL)) {
		fprintf(stderr, "usage: fill TEMPLATE\n");
		return 2;
	}
	text = g_string_new(template);
	for (size_t i = 0; i < G_N_ELEMENTS(fillers); i++) {
		g_autoptr(GString) filling = g_string_new(NULL);

		fillers[i].fill(filling);
		g_string_replace(text, fillers[i].mark, filling->str, 0);
	}
	return fputs(text->str, stdout) < 0 || fclose(stdout) != 0;
}
