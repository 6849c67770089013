/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options screen, made from the table of settings and the table of preferences. */
#include "ui/views/views.h"

#define GROUP_WIDTH 19
#define OPTION_WIDTH 15
#define VALUE_WIDTH 15

/* The ids of the preferences' rows are their own numbers. */
static bool is_preference(const struct row *row)
{
	return row->id < PREFERENCES;
}

static char *value_text(const struct spec *spec, const struct setting *setting)
{
	g_auto(GStrv) texts = spec_get(spec, setting);

	if (texts)
		return g_strjoinv("; ", texts);
	if (setting->type == SETTING_CHOICE)
		return g_strdup(setting->choices[0]);
	return g_strdup(setting->type == SETTING_FLAG ? "no" : "");
}

static const char *group_title(const struct row *row)
{
	const struct setting *setting = row->item;

	if (is_preference(row) || setting->group == GROUP_RUN)
		return _("Display");
	return setting_group_title(setting->group);
}

static const char *row_help(const struct row *row)
{
	return _(is_preference(row) ? preference_table[row->id].help :
				      ((const struct setting *)row->item)->help);
}

static void paint(const void *context, const struct row *row, G_GNUC_UNUSED int tag,
		  struct area line)
{
	const struct ui *ui = context;
	const struct sheet *sheet = &ui->sheets[VIEW_OPTIONS];
	struct area group =
		area_left(&line, line.width > 60 ? GROUP_WIDTH + (line.width > 100) * 6 : 0);
	struct area name = area_left(&line, OPTION_WIDTH), value = area_left(&line, VALUE_WIDTH);
	g_auto(GStrv) given = is_preference(row) ? NULL : spec_get(ui->spec, row->item);
	g_autofree char *text =
		is_preference(row) ? g_strdup(preference_table[row->id]
						      .choices[ui->preferences.choice[row->id]]) :
				     value_text(ui->spec, row->item);
	bool changed = given || (is_preference(row) && ui->preferences.choice[row->id]);

	area_right(&group, 1);
	if (row == sheet_at(sheet, sheet->top) ||
	    !g_str_equal(group_title(row), group_title(row - 1)))
		area_write(&group, ROLE_ACCENT, group_title(row));
	area_write(&name, sheet_matches(sheet, row, sheet->search) ? ROLE_WARNING : ROLE_PLAIN,
		   row->name);
	area_right(&value, 1);
	area_write(&value, changed ? ROLE_STRONG : ROLE_FAINT, *text ? text : "-");
	area_write(&line, ROLE_FAINT, row_help(row));
}

static void add_setting(struct sheet *sheet, const struct setting *setting)
{
	sheet_add(sheet, row_id(0, setting->name), setting->name, setting);
}

static void build(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { .paint = paint };
	/* What concerns the screen beneath comes first. */
	static const enum setting_group orders[][GROUP_RUN] = {
		{ GROUP_BUCKETS, GROUP_TARGET, GROUP_CAUSE, GROUP_WATCH, GROUP_GRAPH,
		  GROUP_GRAPH_OPTS, GROUP_FUNC_OPTS },
		{ GROUP_GRAPH_OPTS, GROUP_GRAPH, GROUP_FUNC_OPTS, GROUP_TARGET, GROUP_CAUSE,
		  GROUP_WATCH, GROUP_BUCKETS },
	};
	const enum setting_group *order =
		orders[ui_screen(ui) == UI_PROFILE || ui_screen(ui) == UI_TRACE];

	sheet_begin(sheet, &ops);
	for (int i = 0; i < GROUP_RUN; i++)
		for (const struct setting *setting = settings; setting->name; setting++)
			if (setting->group == order[i])
				add_setting(sheet, setting);
	add_setting(sheet, setting_find("interval"));
	for (enum preference_id id = 0; id < PREFERENCES; id++)
		sheet_add(sheet, id, preference_table[id].name, NULL);
	sheet_arrange(sheet);
}

static const char *describe_effect(const struct row *row)
{
	unsigned int restarts =
		is_preference(row) ? 0 : ((const struct setting *)row->item)->restarts;

	if (!restarts)
		return _("It applies at once to what is already counted.");
	if (restarts == RESTARTS_GRAPH)
		return _("Changing it restarts the profile and the trace.");
	return restarts & RESTARTS_GRAPH ? _("Changing it restarts all totals.") :
					   _("Changing it restarts the latency totals.");
}

static void draw(struct ui *ui, struct area area)
{
	struct sheet *sheet = ui_sheet(ui, VIEW_OPTIONS);
	const struct row *row = sheet_current(sheet);
	struct area footer = area_bottom(&area, area.height > 10 ? 4 : 0);

	view_heading(&area, _("Options"), _("a change applies at once"));
	sheet_draw(sheet, area, true);
	if (!row)
		return;
	area_top(&footer, 1);
	area_left(&footer, 1);
	area_paragraph(&footer, ROLE_PLAIN, row_help(row));
	area_paragraph(&footer, ROLE_FAINT, describe_effect(row));
}

static bool check_columns(const struct spec *spec, GError **error)
{
	g_autoptr(GPtrArray) chosen = columns_parse(spec->fields, error);

	return chosen && column_find(spec->sort, error);
}

static void accept_value(struct ui *ui, const char *text)
{
	const struct setting *setting = ui->edited;
	g_autoptr(spec_t) spec = spec_copy(ui->spec);
	/* The items of a list are parted by semicolons, or by blanks unless they may hold some. */
	const char *separators = setting->type != SETTING_LIST			 ? "" :
				 setting->offset == offsetof(struct spec, where) ? ";" :
										   "; ";
	g_auto(GStrv) items = g_strsplit_set(text, separators, -1);
	g_autoptr(GError) error = NULL;

	spec_unset(spec, setting);
	for (GStrv item = items; *item && !error; item++)
		if (*g_strstrip(*item))
			spec_set(spec, setting, *item, &error);
	if (error || !check_columns(spec, &error))
		ui_complain(ui, error->message);
	else
		ui_request(ui, spec);
}

void options_change(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_OPTIONS));
	const struct setting *setting = row ? row->item : NULL;
	g_autofree char *text = NULL, *label = NULL;
	unsigned int choice;

	if (row && is_preference(row))
		preferences_cycle(&ui->preferences, row->id);
	if (!setting)
		return;
	ui->edited = setting;
	if (setting->type == SETTING_FLAG) {
		request_toggle(ui, setting->offset);
	} else if (setting->type == SETTING_CHOICE) {
		choice = G_STRUCT_MEMBER(unsigned int, ui->spec, setting->offset);
		accept_value(ui, setting->choices[choice + 1] ?: setting->choices[0]);
	} else {
		text = value_text(ui->spec, setting);
		label = g_strdup_printf("%s (%s):", setting->name, _(setting->argument ?: "TEXT"));
		ui_ask(ui, label, text, accept_value);
	}
}

void options_unset(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_OPTIONS));

	if (row && is_preference(row)) {
		ui->preferences.choice[row->id] = 0;
	} else if (row) {
		ui->edited = row->item;
		accept_value(ui, "");
	}
}

const struct view options_view = { UI_PICKER, SORT_NONE, build, draw, ui_close_view };
