/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/schema.h"

#define NAMED(name, member, kind, ...)                                                     \
	{                                                                                  \
		name, FIELD_##kind, offsetof(OWNER, member), sizeof(((OWNER *)0)->member), \
			__VA_ARGS__                                                        \
	}
#define SAVED(member, kind, ...) NAMED(#member, member, kind, __VA_ARGS__)
#define TIME(member) NAMED(#member "_ns", member, UNSIGNED)
#define SHAPE(name, ...) struct shape name##_shape = { name##_fields, __VA_ARGS__ }

static void *create_trace(void)
{
	return trace_new();
}

static void *create_call(void)
{
	return call_new();
}

static void *create_part(void)
{
	return g_new0(struct part, 1);
}

static void *create_blockage(void)
{
	return g_new0(struct blockage, 1);
}

static void *create_watch(void)
{
	return watch_new(NULL);
}

static void *create_graph(void)
{
	return graph_new();
}

static const char *const line_kinds[] = {
	[LINE_ENTRY] = "entry",	      [LINE_EXIT] = "exit",   [LINE_LEAF] = "leaf",
	[LINE_FUNCTION] = "function", [LINE_STACK] = "stack", [LINE_EVENT] = "event",
	[LINE_SWITCH] = "switch",     [LINE_LOSS] = "loss",   NULL,
};

static const char *const wait_states[WAIT_STATES + 1] = {
	[WAIT_ON_CPU] = "on_cpu",     [WAIT_SLEEPING] = "sleeping",	[WAIT_IO] = "io",
	[WAIT_RUNNABLE] = "runnable", [WAIT_INTERRUPTS] = "interrupts",
};

#define OWNER struct layout
static const struct field layout_fields[] = { TIME(range), TIME(min), TIME(max), TIME(unit), {} };
const SHAPE(layout);
#undef OWNER

#define OWNER struct health
static const struct field health_fields[] = {
	SAVED(lost, UNSIGNED),
	SAVED(unmatched, UNSIGNED),
	SAVED(in_flight, UNSIGNED),
	SAVED(unreadable, UNSIGNED),
	SAVED(engine, TEXT),
	SAVED(reason, TEXT),
	TIME(cost),
	TIME(floor),
	SAVED(skipped, LIST),
	SAVED(notes, NOTES),
	{},
};
static const SHAPE(health);
#undef OWNER

#define OWNER struct line
static const struct field line_fields[] = {
	SAVED(kind, WORD, .words = line_kinds, .required = true),
	SAVED(serial, UNSIGNED),
	TIME(time),
	TIME(duration),
	SAVED(function, TEXT),
	SAVED(task, TEXT),
	SAVED(tid, SIGNED),
	SAVED(cpu, UNSIGNED),
	SAVED(depth, UNSIGNED),
	SAVED(text, TEXT),
	SAVED(result, REGISTER),
	SAVED(result_text, TEXT),
	SAVED(caller, TEXT),
	SAVED(marks, UNSIGNED),
	SAVED(context, UNSIGNED),
	SAVED(preempt_count, UNSIGNED),
	{},
};
static const SHAPE(line);
#undef OWNER

#define OWNER struct trace
static const struct field trace_fields[] = { SAVED(lines, TABLE, &line_shape), {} };
static const SHAPE(trace, create_trace, offsetof(struct trace, strings));
#undef OWNER

#define OWNER struct call
static const struct field call_fields[] = {
	SAVED(function, TEXT),
	TIME(time),
	TIME(duration),
	SAVED(task, TEXT),
	SAVED(tid, SIGNED),
	SAVED(cpu, UNSIGNED),
	SAVED(arguments, TEXT),
	SAVED(result, TEXT),
	SAVED(failed, FLAG),
	SAVED(stack, LIST),
	SAVED(trace, POINTER, &trace_shape, .spare = SPARE_CALL_TREES),
	{},
};
static const SHAPE(call, create_call);
#undef OWNER

#define OWNER struct moment
static const struct field moment_fields[] = {
	TIME(end), TIME(length), SAVED(count, UNSIGNED), TIME(sum), TIME(p50),
	TIME(p99), TIME(max),	 SAVED(octaves, COUNTS), {},
};
static const SHAPE(moment);
#undef OWNER

#define OWNER struct part
static const struct field part_fields[] = {
	SAVED(label, TEXT, .required = true),
	SAVED(where, TEXT),
	SAVED(histogram, HISTOGRAM),
	{},
};
static const SHAPE(part, create_part);
#undef OWNER

#define OWNER struct blockage
static const struct field blockage_fields[] = {
	SAVED(state, WORD, .words = wait_states, .required = true),
	SAVED(count, UNSIGNED),
	TIME(time),
	SAVED(stack, LIST),
	{},
};
static const SHAPE(blockage, create_blockage);
#undef OWNER

#define OWNER struct watch
static const struct field watch_fields[] = {
	SAVED(name, TEXT, .required = true),
	SAVED(is_pair, FLAG),
	SAVED(members, LIST),
	SAVED(keys, LIST),
	TIME(elapsed),
	SAVED(health, OBJECT, &health_shape),
	SAVED(total, HISTOGRAM),
	SAVED(recent, HISTOGRAM),
	SAVED(history, TABLE, &moment_shape, .spare = SPARE_SINGLES),
	SAVED(by, TEXT, .spare = SPARE_PATHS),
	SAVED(parts, OBJECTS, &part_shape, .spare = SPARE_PATHS),
	SAVED(calls, OBJECTS, &call_shape, .spare = SPARE_SINGLES),
	SAVED(has_waits, FLAG),
	NAMED("on_cpu_ns", waits[WAIT_ON_CPU], UNSIGNED),
	NAMED("sleeping_ns", waits[WAIT_SLEEPING], UNSIGNED),
	NAMED("io_ns", waits[WAIT_IO], UNSIGNED),
	NAMED("runnable_ns", waits[WAIT_RUNNABLE], UNSIGNED),
	NAMED("interrupts_ns", waits[WAIT_INTERRUPTS], UNSIGNED),
	SAVED(blockages, OBJECTS, &blockage_shape),
	{},
};
static const SHAPE(watch, create_watch);
#undef OWNER

#define TALLY_FIELDS                                                                              \
	NAMED("count", tally.count, UNSIGNED), NAMED("sum_ns", tally.sum, UNSIGNED),              \
		NAMED("total_ns", tally.total, UNSIGNED), NAMED("self_ns", tally.self, UNSIGNED), \
		NAMED("min_ns", tally.min, UNSIGNED), NAMED("max_ns", tally.max, UNSIGNED),       \
		NAMED("children", tally.children, UNSIGNED),                                      \
		NAMED("descendants", tally.descendants, UNSIGNED),                                \
		NAMED("outermost", tally.outermost, UNSIGNED),                                    \
		NAMED("hidden", tally.hidden, UNSIGNED)

#define OWNER struct graph_function
static const struct field function_fields[] = {
	SAVED(name, TEXT, .required = true),
	TALLY_FIELDS,
	{},
};
static const SHAPE(function);
#undef OWNER

#define OWNER struct graph_node
static const struct field node_fields[] = {
	SAVED(parent, PARENT, .required = true),
	SAVED(function, UNSIGNED, .required = true),
	SAVED(interrupt, FLAG),
	TALLY_FIELDS,
	{},
};
static const SHAPE(node);
#undef OWNER

#define OWNER struct graph
static const struct field graph_fields[] = {
	TIME(elapsed),
	SAVED(subset, FLAG),
	SAVED(health, OBJECT, &health_shape),
	SAVED(functions, TABLE, &function_shape),
	SAVED(nodes, TABLE, &node_shape, .spare = SPARE_PATHS),
	SAVED(trace, POINTER, &trace_shape, .spare = SPARE_SINGLES),
	SAVED(calls, OBJECTS, &call_shape, .spare = SPARE_SINGLES),
	{},
};
static const SHAPE(graph, create_graph);
#undef OWNER

#define OWNER struct snapshot
static const struct field snapshot_fields[] = {
	SAVED(kernel, TEXT),
	SAVED(host, TEXT),
	NAMED("started_us", started, SIGNED),
	TIME(elapsed),
	NAMED("settings", spec, SPEC),
	SAVED(watches, OBJECTS, &watch_shape),
	SAVED(graph, POINTER, &graph_shape),
	{},
};
const SHAPE(snapshot);
#undef OWNER

bool schema_check_size(const char *text, size_t length, GError **error)
{
	size_t values = 0, objects = 0;

	if (length > SNAPSHOT_MAX_BYTES)
		return fail(error, ERROR_FAILED, _("a snapshot may not be larger than %d MB"),
			    SNAPSHOT_MAX_BYTES >> 20);
	for (size_t i = 0; i < length; i++) {
		values += text[i] == ',' || text[i] == '[';
		objects += text[i] == '{';
	}
	if (values > SNAPSHOT_MAX_VALUES || objects > SNAPSHOT_MAX_OBJECTS)
		return fail(error, ERROR_FAILED,
			    _("a snapshot may not hold more than %d values or %d objects"),
			    SNAPSHOT_MAX_VALUES, SNAPSHOT_MAX_OBJECTS);
	return true;
}

uint64_t field_load(const struct field *field, const void *place)
{
	switch (field->size) {
	case sizeof(uint8_t):
		return *(const uint8_t *)place;
	case sizeof(uint16_t):
		return *(const uint16_t *)place;
	case sizeof(uint32_t):
		return field->type == FIELD_SIGNED ? (uint64_t)(int64_t) * (const int32_t *)place :
						     *(const uint32_t *)place;
	default:
		return *(const uint64_t *)place;
	}
}

void field_store(const struct field *field, void *place, uint64_t value)
{
	switch (field->size) {
	case sizeof(uint8_t):
		*(uint8_t *)place = value;
		break;
	case sizeof(uint16_t):
		*(uint16_t *)place = value;
		break;
	case sizeof(uint32_t):
		*(uint32_t *)place = value;
		break;
	default:
		*(uint64_t *)place = value;
	}
}
