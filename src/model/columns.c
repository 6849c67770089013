/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/columns.h"

#include "model/text.h"

#define COLUMN(name, expression)                                                  \
	static uint64_t name##_of(G_GNUC_UNUSED const struct column_scale *scale, \
				  const struct tally *tally)                      \
	{                                                                         \
		return expression;                                                \
	}

static uint64_t ratio(uint64_t part, uint64_t whole, double factor)
{
	return whole ? (uint64_t)((double)part * factor / (double)whole + 0.5) : 0;
}

COLUMN(total, tally->total)
COLUMN(self, tally->self)
COLUMN(avg, ratio(tally->sum, tally->count, 1))
COLUMN(min, tally->min)
COLUMN(max, tally->max)
COLUMN(count, tally->count)
COLUMN(share, ratio(tally->total, MAX(scale->whole, tally->total), 100 * 100))
COLUMN(rate, ratio(tally->count, scale->graph->elapsed, 100.0 * NS_PER_S))
COLUMN(net, graph_net_total(scale->graph, tally))
COLUMN(net_self, graph_net_self(scale->graph, tally))
COLUMN(net_avg, ratio(net_of(scale, tally), tally->outermost, 1))
COLUMN(tracer, ratio(tally->total - net_of(scale, tally), tally->total, 100 * 100))

const struct column columns[] = {
	{ "total", N_("Total"), N_("Time in the outermost calls"), COLUMN_TIME, total_of },
	{ "self", N_("Self"), N_("Time less traced callees and interrupts"), COLUMN_TIME, self_of },
	{ "avg", N_("Avg"), N_("Mean time of a call"), COLUMN_TIME, avg_of },
	{ "min", N_("Min"), N_("Shortest call"), COLUMN_TIME, min_of },
	{ "max", N_("Max"), N_("Longest call"), COLUMN_TIME, max_of },
	{ "count", N_("Count"), N_("Completed calls"), COLUMN_COUNT, count_of },
	{ "share", N_("Share"), N_("Total as a part of all root calls"), COLUMN_SHARE, share_of },
	{ "rate", N_("Calls/s"), N_("Calls a second"), COLUMN_RATE, rate_of },
	{ "net", N_("Net"), N_("Estimate of Total without the tracer"), COLUMN_TIME, net_of },
	{ "net-self", N_("NetSelf"), N_("Estimate of Self without the tracer"), COLUMN_TIME,
	  net_self_of },
	{ "net-avg", N_("NetAvg"), N_("Estimate of an outermost call without the tracer"),
	  COLUMN_TIME, net_avg_of },
	{ "tracer", N_("Tracer"), N_("The tracer's estimated part of Total"), COLUMN_SHARE,
	  tracer_of },
	{ "name", N_("Function"), N_("Name and module"), COLUMN_NAME, NULL },
	{ NULL },
};

/* Every traced moment is the self time of one function, even under a root that has not ended. */
struct column_scale column_scale_of(const struct graph *graph)
{
	struct column_scale scale = { .graph = graph };

	for (unsigned int i = 0; i < graph->functions->len; i++)
		scale.whole += g_array_index(graph->functions, struct graph_function, i).tally.self;
	return scale;
}

const struct column *column_find(const char *name, GError **error)
{
	g_autoptr(GString) known = g_string_new(NULL);

	for (const struct column *column = columns; column->name; column++) {
		if (!name || g_str_equal(name, column->name))
			return column;
		g_string_append_printf(known, "%s%s", known->len ? ", " : "", column->name);
	}
	return fail_null(error, ERROR_USAGE, _("there is no column '%s'; choose from %s"), name,
			 known->str);
}

GPtrArray *columns_parse(const char *list, GError **error)
{
	g_auto(GStrv) names = g_strsplit(list ? list : "total,avg,max,count", ",", -1);
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();

	for (char **name = names; *name; name++) {
		const struct column *column = column_find(g_strstrip(*name), error);

		if (!column)
			return NULL;
		if (column->value)
			g_ptr_array_add(chosen, (void *)column);
	}
	return g_steal_pointer(&chosen);
}

struct order {
	const struct column *column;
	struct column_scale scale;
};

static int compare_rows(const void *a, const void *b, void *data)
{
	const struct graph_function *first = *(void *const *)a, *second = *(void *const *)b;
	const struct order *order = data;

	if (order->column->value) {
		uint64_t x = order->column->value(&order->scale, &first->tally);
		uint64_t y = order->column->value(&order->scale, &second->tally);

		if (x != y)
			return x < y ? 1 : -1;
	}
	return strcmp(first->name, second->name);
}

GPtrArray *columns_sort(const struct graph *graph, const struct column *column)
{
	struct order order = { column, column_scale_of(graph) };
	GPtrArray *rows = g_ptr_array_new();

	for (unsigned int i = 0; i < graph->functions->len; i++) {
		struct graph_function *row =
			&g_array_index(graph->functions, struct graph_function, i);

		if (row->tally.count)
			g_ptr_array_add(rows, row);
	}
	g_ptr_array_sort_with_data(rows, compare_rows, &order);
	return rows;
}
