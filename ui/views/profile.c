/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of functions, and what it shares with the other shapes of a profile. */
#include "model/pattern.h"
#include "ui/views/views.h"
#include "ui/widgets/meter.h"

#include <math.h>

#define USUAL_COLUMNS "total,net,self,net-self,avg,min,max,count,share,rate,tracer"
/* The columns that a narrow window keeps longest come first. */
#define NEEDED_COLUMNS ",total,net,count,self,avg,max,share,min,rate,tracer,"
#define TAG_BAR (TAG_NAME + 1)

static const struct {
	enum unit unit;
	double scale;
} units[] = {
	[COLUMN_TIME] = { UNIT_TIME, 1 },
	[COLUMN_COUNT] = { UNIT_COUNT, 1 },
	[COLUMN_SHARE] = { UNIT_SHARE, 1e-4 },
	[COLUMN_RATE] = { UNIT_RATE, 1e-2 },
};

void profile_init(struct profile *profile)
{
	profile->forks = g_array_new(FALSE, FALSE, sizeof(struct fork));
	profile->weights = g_array_new(FALSE, TRUE, sizeof(uint64_t));
	profile->ids = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	profile->descents = g_array_new(FALSE, FALSE, sizeof(struct descent));
	g_array_set_clear_func(profile->descents, descent_clear);
	profile->tallies = g_ptr_array_new_with_free_func(g_free);
	profile->boxes = g_array_new(FALSE, FALSE, sizeof(struct flame_box));
}

void profile_release(struct profile *profile)
{
	g_free(g_array_steal(profile->forks, NULL));
	g_free(g_array_steal(profile->weights, NULL));
	g_ptr_array_set_size(profile->tallies, 0);
}

void profile_clear(struct profile *profile)
{
	g_array_unref(profile->forks);
	g_array_unref(profile->weights);
	g_array_unref(profile->ids);
	g_array_unref(profile->descents);
	g_ptr_array_unref(profile->tallies);
	g_array_unref(profile->boxes);
	g_free(profile->callee);
}

/* The tag of a column is its place in the table of columns. */
static int column_tag(const char *name)
{
	const struct column *column = column_find(name, NULL);

	return column && column->value ? column - columns : TAG_NAME;
}

int profile_weight(const struct ui *ui)
{
	const struct graph *graph = ui->snapshot->graph;

	return column_tag(graph && graph->health.cost ? "net" : "total");
}

double tally_number(const void *context, const struct row *row, int tag)
{
	const struct ui *ui = context;
	const struct tally *tally = row->item;

	if (!tally->count ||
	    (columns[tag].unit == COLUMN_RATE && !ui->profile.scale.graph->elapsed))
		return NAN;
	return columns[tag].value(&ui->profile.scale, tally) * units[columns[tag].unit].scale;
}

void tally_paint(const void *context, const struct row *row, G_GNUC_UNUSED int tag,
		 struct area area)
{
	meter_bar(&area, ROLE_BAR, tally_number(context, row, column_tag("share")), area.width);
}

const struct sheet_ops tally_ops = { tally_number, tally_paint };

static void add_column(struct sheet *sheet, const struct column *column, bool chosen)
{
	g_autofree char *word = g_strconcat(",", column->name, ",", NULL);
	const char *need = strstr(NEEDED_COLUMNS, word);
	struct field field = { column->title, column - columns, units[column->unit].unit };

	if (!chosen)
		field.luxury = need ? (int)(strlen(NEEDED_COLUMNS) - strlen(need)) : 100;
	sheet_add_fields(sheet, &field, 1);
}

static bool is_estimate(const struct column *column)
{
	return g_str_has_prefix(column->name, "net") || g_str_equal(column->name, "tracer");
}

static void add_columns(const struct ui *ui, struct sheet *sheet, const struct graph *graph)
{
	const struct field name =
		NAME_FIELD(N_("Function"), sheet == &ui->sheets[VIEW_PROFILE] ? 26 : 38);
	const struct field bar = { "", TAG_BAR, UNIT_PAINTED, 101, .width = 10, .stretch = 30 };
	g_autoptr(GPtrArray) chosen =
		ui->spec->fields ? columns_parse(ui->spec->fields, NULL) : NULL;
	g_autoptr(GPtrArray) usual = columns_parse(USUAL_COLUMNS, NULL);
	const GPtrArray *shown = chosen ? chosen : usual;

	sheet_add_fields(sheet, &name, 1);
	for (unsigned int i = 0; i < shown->len; i++)
		if (chosen || graph->health.cost || !is_estimate(shown->pdata[i]))
			add_column(sheet, shown->pdata[i], chosen);
	sheet_add_fields(sheet, &bar, 1);
}

const struct graph *profile_begin(struct ui *ui, struct sheet *sheet, const struct sheet_ops *ops)
{
	const struct graph *graph = ui->snapshot->graph;

	sheet_begin(sheet, ops);
	if (!graph)
		return NULL;
	ui->profile.scale = column_scale_of(graph);
	add_columns(ui, sheet, graph);
	if (!sheet->sorted_by_user)
		sheet->sort = ui->spec->sort ? column_tag(ui->spec->sort) : profile_weight(ui);
	return graph;
}

static void build(struct ui *ui, struct sheet *sheet)
{
	const struct graph *graph = profile_begin(ui, sheet, &tally_ops);

	for (unsigned int i = 0; graph && i < graph->functions->len; i++) {
		const struct graph_function *function =
			&g_array_index(graph->functions, struct graph_function, i);

		if (function->tally.count)
			sheet_add(sheet, row_id(0, function->name), function->name,
				  &function->tally);
	}
	sheet_arrange(sheet);
}

static char *describe_cost(const struct graph *graph)
{
	uint64_t measured = 0, net = 0;

	for (unsigned int i = 0; i < graph->nodes->len; i++) {
		const struct graph_node *node = &g_array_index(graph->nodes, struct graph_node, i);

		if (node->parent == NODE_NONE) {
			measured += node->tally.total;
			net += graph_net_total(graph, &node->tally);
		}
	}
	if (!graph->health.cost || !measured)
		return NULL;
	return g_strdup_printf(_("the tracer is about %.0f%% of Total"),
			       100 * ratio(measured - net, measured));
}

bool profile_heading(struct ui *ui, struct area *area, const char *title)
{
	const struct graph *graph = ui->snapshot->graph;
	const struct spec *spec = graph ? ui->snapshot->spec : ui->spec;
	g_autofree char *roots = spec->roots ? g_strjoinv(", ", spec->roots) : NULL;
	g_autofree char *cost = graph ? describe_cost(graph) : NULL;
	g_autoptr(GString) text = g_string_new(title);

	if (!graph && ui_reads_files(ui) && !ui->pending.length) {
		view_hint(*area, ui_is_reading(ui) ? "" : _("The file holds no function graph."));
		return false;
	}
	if (!graph && ui->spec->graph == GRAPH_OFF) {
		view_hint(*area,
			  _("No graph is being traced, and changing screen starts none.\n\n"
			    "Press a to pick a function and see what runs under it, or g on the "
			    "Latency screen.\nEnter traces every function of the target."));
		return false;
	}
	if (roots)
		g_string_append_printf(text, _(" under %s"), roots);
	if (graph && graph->subset)
		g_string_append(text, _(" (light: a subset)"));
	view_heading(area, text->str, cost);
	if (!graph)
		view_hint(*area, _("Attaching..."));
	else if (!graph->functions->len && !graph->trace->lines->len)
		view_hint(*area, _("No call has been seen yet."));
	return graph && (graph->functions->len || graph->trace->lines->len);
}

void profile_draw_sheet(struct ui *ui, struct area area, enum view_id view, const char *title)
{
	struct sheet *sheet = ui_sheet(ui, view);
	struct area footer;

	if (!profile_heading(ui, &area, title))
		return;
	footer = area_bottom(&area, area.height > 8);
	sheet_draw(sheet, area, true);
	if (sheet_current(sheet) &&
	    text_columns(sheet_current(sheet)->name) >= sheet->headers[0].width)
		area_printf(&footer, ROLE_PLAIN, " %s ", sheet_current(sheet)->name);
	sheet_draw_dropped(sheet, footer);
}

static void draw(struct ui *ui, struct area area)
{
	profile_draw_sheet(ui, area, VIEW_PROFILE, _("Functions"));
}

void profile_back(struct ui *ui)
{
	ui_ascend(ui);
}

void profile_start(struct ui *ui, enum graph_mode mode)
{
	g_autoptr(spec_t) spec = spec_copy(ui->spec);

	spec->graph = mode;
	ui_request(ui, spec);
}

void profile_next_shape(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, ui->view));

	if (ui->view == VIEW_PROFILE) {
		ui_show(ui, VIEW_TREE);
	} else if (ui->view == VIEW_TREE) {
		ui_show(ui, VIEW_FLAME);
		if (row)
			sheet_select(ui_sheet(ui, VIEW_FLAME), row->id);
	} else {
		ui_show(ui, VIEW_PROFILE);
	}
}

/* In every view that has functions, a row's name is the function's label or is empty. */
static char *selected_pattern(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, ui->view));

	return row && *row->name ? label_pattern(row->name) : NULL;
}

void profile_descend(struct ui *ui)
{
	g_autofree char *pattern = selected_pattern(ui);
	g_autoptr(spec_t) spec = spec_copy(ui->spec);
	bool same_view = ui->view == VIEW_TREE || ui->view == VIEW_FLAME ||
			 ui->view == VIEW_TRACE || ui->view == VIEW_CONTRAST;

	if (pattern && ui_set_root(ui, spec, pattern))
		ui_descend(ui, spec, same_view ? ui->view : VIEW_PROFILE);
}

void profile_watch(struct ui *ui)
{
	g_autofree char *pattern = selected_pattern(ui);
	g_autoptr(spec_t) spec = spec_copy(ui->spec);

	if (!pattern)
		return;
	list_add(&spec->functions, pattern);
	if (!ui_request(ui, spec))
		return;
	latency_select(ui, pattern);
	if (!ui_reads_files(ui))
		ui_say(ui,
		       _("The graph still runs and lengthens these calls. Delete on screen 2 stops it."));
}

void profile_learn(struct ui *ui)
{
	g_autoptr(spec_t) spec = spec_copy(ui->spec);

	spec->light = true;
	spec->generation++;
	ui_request(ui, spec);
}

void profile_stop(struct ui *ui)
{
	g_autoptr(spec_t) spec = spec_copy(ui->spec);

	spec->graph = GRAPH_OFF;
	spec->light = false;
	g_clear_pointer(&spec->roots, g_strfreev);
	if (!ui_request(ui, spec))
		return;
	g_array_set_size(ui->profile.descents, 0);
	ui->calls.of_graph = false;
}

const struct view profile_view = { UI_PROFILE, SORT_NONE, build, draw, profile_back };
