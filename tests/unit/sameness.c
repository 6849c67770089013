/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/unit/samples.h"

#define SAME(member) g_assert_cmpuint(a->member, ==, b->member)
#define SAME_TEXT(member) g_assert_cmpstr(a->member, ==, b->member)
#define SAME_BYTES(member) \
	g_assert_cmpmem(&a->member, sizeof(a->member), &b->member, sizeof(b->member))
#define SAME_EACH(member, compare)                        \
	SAME(member->len);                                \
	for (unsigned int i = 0; i < a->member->len; i++) \
	compare(a->member->pdata[i], b->member->pdata[i])
#define SAME_ROWS(member, type, compare)                  \
	SAME(member->len);                                \
	for (unsigned int i = 0; i < a->member->len; i++) \
	compare(&g_array_index(a->member, type, i), &g_array_index(b->member, type, i))

static void same_list(GStrv a, GStrv b)
{
	g_assert_cmpuint(list_length(a), ==, list_length(b));
	for (unsigned int i = 0; i < list_length(a); i++)
		g_assert_cmpstr(a[i], ==, b[i]);
}

static void same_health(const struct health *a, const struct health *b)
{
	SAME(lost);
	SAME(unmatched);
	SAME(in_flight);
	SAME(unreadable);
	SAME_TEXT(engine);
	SAME_TEXT(reason);
	SAME(cost);
	SAME(floor);
	same_list(a->skipped, b->skipped);
	same_list(a->notes, b->notes);
}

static uint64_t bucket_at(const struct histogram *histogram, uint32_t bucket)
{
	return bucket - histogram->first < histogram->length ?
		       histogram->buckets[bucket - histogram->first] :
		       0;
}

static void same_histogram(const struct histogram *a, const struct histogram *b)
{
	SAME(count);
	SAME(sum);
	SAME(min);
	SAME(max);
	for (uint32_t bucket = 0; bucket < BUCKET_COUNT; bucket++)
		g_assert_cmpuint(bucket_at(a, bucket), ==, bucket_at(b, bucket));
	g_assert_true(!a->count || !a->exact == !b->exact);
	if (!a->exact || !b->exact)
		return;
	SAME_BYTES(linear);
	for (uint32_t i = 0; i < layout_linear_rows(&a->linear); i++)
		SAME(exact[i]);
}

static void same_line(const struct line *a, const struct line *b)
{
	SAME(serial);
	SAME(time);
	SAME(duration);
	SAME(result);
	SAME_TEXT(function);
	SAME_TEXT(task);
	SAME_TEXT(text);
	SAME_TEXT(result_text);
	SAME_TEXT(caller);
	SAME(tid);
	SAME(cpu);
	SAME(depth);
	SAME(kind);
	SAME(marks);
	SAME(context);
	SAME(preempt_count);
}

static void same_trace(const struct trace *a, const struct trace *b)
{
	g_assert_true(!a == !b);
	if (!a || !b)
		return;
	SAME_ROWS(lines, struct line, same_line);
}

static void same_call(const struct call *a, const struct call *b)
{
	SAME(time);
	SAME(duration);
	SAME_TEXT(function);
	SAME_TEXT(task);
	SAME_TEXT(arguments);
	SAME_TEXT(result);
	SAME(tid);
	SAME(cpu);
	SAME(failed);
	same_list(a->stack, b->stack);
	same_trace(a->trace, b->trace);
}

static void same_moment(const struct moment *a, const struct moment *b)
{
	g_assert_cmpmem(a, sizeof(*a), b, sizeof(*b));
}

static void same_part(const struct part *a, const struct part *b)
{
	SAME_TEXT(label);
	SAME_TEXT(where);
	same_histogram(&a->histogram, &b->histogram);
}

static void same_blockage(const struct blockage *a, const struct blockage *b)
{
	same_list(a->stack, b->stack);
	SAME(state);
	SAME(count);
	SAME(time);
}

static void same_watch(const struct watch *a, const struct watch *b)
{
	SAME_TEXT(name);
	SAME(is_pair);
	same_list(a->members, b->members);
	same_list(a->keys, b->keys);
	SAME(elapsed);
	same_histogram(&a->total, &b->total);
	same_histogram(&a->recent, &b->recent);
	SAME_ROWS(history, struct moment, same_moment);
	same_health(&a->health, &b->health);
	SAME_TEXT(by);
	SAME_EACH(parts, same_part);
	SAME_EACH(calls, same_call);
	SAME(has_waits);
	SAME_BYTES(waits);
	SAME_EACH(blockages, same_blockage);
}

static void same_function(const struct graph_function *a, const struct graph_function *b)
{
	SAME_TEXT(name);
	SAME_BYTES(tally);
}

static void same_node(const struct graph_node *a, const struct graph_node *b)
{
	SAME(parent);
	SAME(function);
	SAME(interrupt);
	SAME_BYTES(tally);
}

static void same_graph(const struct graph *a, const struct graph *b)
{
	g_assert_true(!a == !b);
	if (!a || !b)
		return;
	SAME(elapsed);
	SAME_ROWS(functions, struct graph_function, same_function);
	SAME_ROWS(nodes, struct graph_node, same_node);
	same_trace(a->trace, b->trace);
	SAME_EACH(calls, same_call);
	SAME(subset);
	same_health(&a->health, &b->health);
}

void assert_snapshots_equal(const struct snapshot *a, const struct snapshot *b)
{
	for (const struct setting *setting = settings; setting->name; setting++) {
		g_auto(GStrv) left = spec_get(a->spec, setting);
		g_auto(GStrv) right = spec_get(b->spec, setting);

		if (setting->group != GROUP_RUN)
			same_list(left, right);
	}
	SAME_TEXT(kernel);
	SAME_TEXT(host);
	SAME(started);
	SAME(elapsed);
	SAME_EACH(watches, same_watch);
	same_graph(a->graph, b->graph);
}
