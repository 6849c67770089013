/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli.h"

#include <argp.h>
#include <string.h>

#include "model/columns.h"
#include "model/condition.h"
#include "model/pair.h"

/* The key of a setting without a letter is KEY_SETTING plus its row. */
enum { KEY_GRAPH_OPTS = 256, KEY_FUNC_OPTS, KEY_INHERIT, KEY_SETTING };

static const struct subcommand {
	const char *name;
	enum task task;
	unsigned int settings;
	enum graph_mode graph;
	const char *arguments, *help;
} subcommands[] = {
	{ "trace", TASK_TRACE, FOR_TRACE, GRAPH_TRACE, N_("[--] [COMMAND...]"),
	  N_("Show the running graph of kernel function calls.") },
	{ "latency", TASK_LATENCY, FOR_LATENCY, GRAPH_OFF, N_("[--] [COMMAND...]"),
	  N_("Show histograms of how long functions and event pairs take.") },
	{ "profile", TASK_PROFILE, FOR_PROFILE, GRAPH_PROFILE, N_("[--] [COMMAND...]"),
	  N_("Show the time spent in each kernel function.") },
	{ "diff", TASK_DIFF, 0, GRAPH_OFF, N_("OLD NEW"), N_("Compare two saved files.") },
	{ "doctor", TASK_DOCTOR, 0, GRAPH_OFF, NULL,
	  N_("Tell what this kernel can do, and why not.") },
	{ NULL },
};

/* The flags that are not simply one setting each. */
static const struct extra {
	struct argp_option option;
	unsigned int commands;
} extras[] = {
	{ { "use-bpf", 'b', NULL, 0, N_("The same as --engine bpf"), GROUP_TARGET + 1 }, FOR_ALL },
	{ { NULL, 'h', NULL, OPTION_HIDDEN }, FOR_ALL },
	{ { "inherit", KEY_INHERIT, NULL, OPTION_HIDDEN }, FOR_ALL },
	{ { "funcs", 'F', "FILTER", OPTION_ARG_OPTIONAL, N_("List the traceable functions"),
	    GROUP_RUN + 1 },
	  FOR_ALL },
	{ { "graph-opts", KEY_GRAPH_OPTS, "LIST", 0, N_("Any of these, with commas between:"),
	    GROUP_GRAPH_OPTS + 1 },
	  FOR_GRAPH },
	{ { "func-opts", KEY_FUNC_OPTS, "LIST", 0, N_("Any of these, with commas between:"),
	    GROUP_FUNC_OPTS + 1 },
	  FOR_TRACE },
};

struct parser {
	const struct subcommand *subcommand;
	struct invocation *invocation;
	const struct setting *late[3]; /* a bare time means ns if -n comes, even after it */
	char *late_texts[3];
	bool named, tracer_chosen;
	GError *error;
};

static int key_of(const struct setting *setting)
{
	return setting->letter ?: KEY_SETTING + (int)(setting - settings);
}

static GArray *make_options(unsigned int commands, GStringChunk *strings)
{
	GArray *options = g_array_new(true, true, sizeof(struct argp_option));
	unsigned int titled = 0;

	for (const struct setting *setting = settings; setting->name; setting++) {
		struct argp_option title = { .doc = setting_group_title(setting->group),
					     .group = setting->group + 1 };
		struct argp_option option = { setting->flag ?: setting->name,
					      key_of(setting),
					      setting->argument,
					      0,
					      setting->help,
					      title.group };

		if (!(setting->commands & commands) || setting->group == GROUP_INTERNAL)
			continue;
		if (!(titled & 1U << setting->group))
			g_array_append_val(options, title);
		titled |= 1U << setting->group;
		if (cli_is_word(setting)) {
			g_autofree char *word =
				g_strjoin("=", setting->name, setting->argument, NULL);

			option = (struct argp_option){ g_string_chunk_insert(strings, word),
						       0,
						       NULL,
						       OPTION_DOC | OPTION_NO_USAGE,
						       setting->help,
						       title.group };
		}
		g_array_append_val(options, option);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(extras); i++)
		if (extras[i].commands & commands)
			g_array_append_val(options, extras[i].option);
	return options;
}

static void set(struct parser *parser, const struct setting *setting, const char *text)
{
	if (!parser->error &&
	    !spec_set(parser->invocation->spec, setting, text ?: "yes", &parser->error))
		g_prefix_error(&parser->error, "%s%s: ", cli_is_word(setting) ? "" : "--",
			       setting->flag ?: setting->name);
}

static void set_word(struct parser *parser, enum setting_group group, char *word)
{
	char *name = strsep(&word, "=");
	const struct setting *setting = setting_find(name);
	g_autoptr(GString) known = g_string_new(NULL);

	if (setting && setting->group == group &&
	    setting->commands & parser->subcommand->settings) {
		/* perf takes a flag's value as a number. */
		if (setting->type == SETTING_FLAG && word && g_ascii_isdigit(*word))
			set(parser, setting, strtol(word, NULL, 10) ? "yes" : "no");
		else
			set(parser, setting, word || setting->type == SETTING_FLAG ? word : "");
		return;
	}
	for (setting = settings; setting->name; setting++)
		if (setting->group == group && setting->commands & parser->subcommand->settings)
			g_string_append_printf(known, "%s%s", known->len ? ", " : "",
					       setting->name);
	if (!parser->error)
		error_set(&parser->error, ERROR_USAGE, _("'%s' is none of %s"), name, known->str);
}

static void set_words(struct parser *parser, enum setting_group group, const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, ",", -1);

	for (char **word = words; *word; word++)
		set_word(parser, group, g_strstrip(*word));
}

static bool set_by_key(struct parser *parser, int key, char *text)
{
	const struct setting *setting = settings;
	size_t slot = 0;

	while (setting->name &&
	       (key_of(setting) != key || !(setting->commands & parser->subcommand->settings)))
		setting++;
	if (!setting->name)
		return false;
	parser->tracer_chosen |= key == 't';
	if (setting->type != SETTING_TIME || setting->bare_unit) {
		set(parser, setting, text);
		return true;
	}
	while (parser->late[slot] && parser->late[slot] != setting)
		slot++;
	parser->late[slot] = setting;
	parser->late_texts[slot] = text;
	return true;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct parser *parser = state->input;
	struct spec *spec = parser->invocation->spec;

	switch (key) {
	case 'b':
		spec->engine = ENGINE_BPF;
		return 0;
	case 'h':
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
		return 0;
	case 'F':
		parser->invocation->task = TASK_LIST;
		if (text)
			list_append(&spec->command, text);
		return 0;
	case KEY_INHERIT:
		spec->no_inherit = false;
		return 0;
	case KEY_GRAPH_OPTS:
	case KEY_FUNC_OPTS:
		set_words(parser, key == KEY_GRAPH_OPTS ? GROUP_GRAPH_OPTS : GROUP_FUNC_OPTS, text);
		return 0;
	case ARGP_KEY_ARG: /* options end at the first other word */
		for (state->next--; state->next < state->argc; state->next++)
			list_append(&spec->command, state->argv[state->next]);
		return 0;
	default:
		return set_by_key(parser, key, text) ? 0 : ARGP_ERR_UNKNOWN;
	}
}

static char *describe(const struct parser *parser)
{
	GString *text = g_string_new(_(parser->subcommand->help));

	if (parser->named)
		return g_string_free(text, false);
	g_string_printf(
		text, "%s\n\n",
		_("Show how long Linux kernel functions take, and why. With no arguments, fntop opens its picker. Each subcommand has its own --help:"));
	for (const struct subcommand *subcommand = subcommands; subcommand->name; subcommand++)
		g_string_append_printf(text, "  %-9s%s\n", subcommand->name, _(subcommand->help));
	g_string_append_printf(text, "\n%s", _("With options but no subcommand, it is trace:"));
	return g_string_free(text, false);
}

static bool check_latency(const struct spec *spec, GError **error)
{
	for (char **text = spec->pairs; text && *text; text++) {
		g_autoptr(pair_t) pair = pair_parse(*text, error);

		if (!pair)
			return false;
	}
	for (char **text = spec->where; text && *text; text++) {
		g_autoptr(condition_t) condition = condition_parse(*text, error);

		if (!condition)
			return false;
	}
	if (!spec->bucket_range && (spec->min_latency != TIME_UNSET || spec->max_latency))
		return fail(error, ERROR_USAGE,
			    _("--min-latency and --max-latency work only with --bucket-range"));
	return true;
}

static bool check(const struct invocation *invocation, GError **error)
{
	const struct spec *spec = invocation->spec;
	g_autoptr(GPtrArray) fields = NULL;

	if (invocation->task == TASK_DIFF && list_length(spec->command) != 2)
		return fail(error, ERROR_USAGE, _("diff takes two files: fntop diff OLD NEW"));
	if (invocation->task == TASK_DOCTOR && spec->command)
		return fail(error, ERROR_USAGE, _("doctor takes no arguments"));
	if (spec->inputs && spec->command)
		return fail(error, ERROR_USAGE, _("-i reads a file, so it cannot run '%s'"),
			    spec->command[0]);
	fields = columns_parse(spec->fields, error);
	return fields && column_find(spec->sort, error) && check_latency(spec, error) &&
	       spec_check(spec, error);
}

/* What is implied rather than said. */
static void infer(const struct parser *parser, bool has_arguments)
{
	struct invocation *invocation = parser->invocation;
	struct spec *spec = invocation->spec;
	g_autofree char *asked = spec_fingerprint(spec, RESTARTS_GRAPH);
	bool needs_graph = spec->roots || spec->pruned || spec->light || spec->inputs;

	if (invocation->task != TASK_TRACE) {
		spec->graph = parser->subcommand->graph;
		return;
	}
	if (!parser->named && (!has_arguments || (spec->inputs && !*asked))) {
		invocation->task = TASK_PICK;
		return;
	}
	spec->graph = GRAPH_TRACE;
	/* As in perf, -T or -N alone means the function tracer; options of the graph say otherwise. */
	for (const struct setting *setting = settings; setting->name; setting++) {
		g_auto(GStrv) value = spec_get(spec, setting);

		needs_graph |= value && (setting->group == GROUP_GRAPH_OPTS ||
					 setting->group == GROUP_CAUSE);
	}
	if (spec->roots || spec->pruned)
		spec->tracer = TRACER_GRAPH;
	else if (!parser->tracer_chosen && !needs_graph && (spec->only || spec->never))
		spec->tracer = TRACER_FUNCTION;
}

static void run_argp(struct parser *parser, int count, char **arguments)
{
	GStringChunk *strings = g_string_chunk_new(256);
	g_autoptr(GArray) options = make_options(parser->subcommand->settings, strings);
	g_autofree char *help = describe(parser);
	g_autofree char *name =
		g_strconcat(PACKAGE, parser->named ? " " : NULL, arguments[0], NULL);
	g_autofree char **words = g_memdup2(arguments, (count + 1) * sizeof(*arguments));
	struct argp argp = { (struct argp_option *)options->data, parse_option,
			     parser->subcommand->arguments, help, .argp_domain = PACKAGE };

	words[0] = name;
	argp_program_version = PACKAGE_STRING;
	argp_err_exit_status = 2;
	argp_parse(&argp, count, words, ARGP_IN_ORDER, NULL, parser);
	g_string_chunk_free(strings);
}

bool cli_parse(int count, char **arguments, struct invocation *invocation, GError **error)
{
	struct parser parser = { subcommands, invocation };

	for (const struct subcommand *subcommand = subcommands; count > 1 && subcommand->name;
	     subcommand++) {
		if (strcmp(arguments[1], subcommand->name) == 0) {
			parser.subcommand = subcommand;
			parser.named = true;
		}
	}
	*invocation = (struct invocation){ parser.subcommand->task, spec_new() };
	run_argp(&parser, count - parser.named, arguments + parser.named);
	for (size_t i = 0; i < G_N_ELEMENTS(parser.late) && parser.late[i]; i++)
		set(&parser, parser.late[i], parser.late_texts[i]);
	if (parser.error) {
		g_propagate_error(error, parser.error);
		return false;
	}
	infer(&parser, count > 1);
	return check(invocation, error);
}
