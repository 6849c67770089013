/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/meter.h"

#include "model/pair.h"
#include "model/pattern.h"
#include "model/sieve.h"

enum key { KEY_FUNCTION, KEY_COMM, KEY_PID, KEY_CPU, KEY_NONE };
static const char *const key_names[] = { "function", "comm", "pid", "cpu", NULL };

/* Who made a call, or began a pair. */
struct actor {
	uint64_t time;
	int32_t tid, pid;
	uint16_t cpu;
	char name[THREAD_NAME_SIZE];
};

struct gauge {
	struct watch *watch;
	struct pair *pair; /* or NULL */
	enum key key;
	GHashTable *parts; /* label to struct part of `watch` */
	GHashTable *open[2]; /* key to struct actor: the newer begun pairs, then the older */
	struct sieve *sieve; /* or NULL */
	uint64_t open_calls, dead_calls;
};

struct meter {
	const struct spec *spec;
	struct layout layout;
	unsigned int functions, count;
	struct gauge gauges[]; /* the functions, then the pairs */
};

static enum key find_key(const char *name)
{
	enum key key = 0;

	while (key < KEY_NONE && g_strcmp0(name, key_names[key]) != 0)
		key++;
	return key;
}

bool meter_has_key(const char *key)
{
	return find_key(key) != KEY_NONE;
}

static void start_gauge(const struct meter *meter, struct gauge *gauge, const char *name)
{
	bool focused = spec_focuses(meter->spec, name);

	gauge->watch = watch_new(name);
	gauge->key = focused ? find_key(meter->spec->by) : KEY_NONE;
	gauge->watch->by = g_strdup(key_names[gauge->key]);
	gauge->parts = g_hash_table_new(g_str_hash, g_str_equal);
	gauge->sieve = focused && spec_keeps_calls(meter->spec) ? sieve_new(meter->spec) : NULL;
	histogram_count_exactly(&gauge->watch->total, &meter->layout);
}

static void stop_gauge(struct gauge *gauge)
{
	g_hash_table_unref(gauge->parts);
	g_clear_pointer(&gauge->sieve, sieve_free);
}

struct meter *meter_new(const struct spec *spec, GStrv functions, GStrv pairs)
{
	unsigned int count = list_length(functions) + list_length(pairs);
	struct meter *meter;

	if (!count)
		return NULL;
	meter = g_malloc0(sizeof(*meter) + count * sizeof(struct gauge));
	meter->spec = spec;
	meter->layout = spec_layout(spec);
	meter->functions = list_length(functions);
	meter->count = count;
	for (unsigned int i = 0; i < count; i++) {
		struct gauge *gauge = &meter->gauges[i];
		const char *name =
			i < meter->functions ? functions[i] : pairs[i - meter->functions];

		start_gauge(meter, gauge, name);
		gauge->pair = i < meter->functions ? NULL : pair_parse(name, NULL);
		for (size_t age = 0; age < G_N_ELEMENTS(gauge->open); age++)
			gauge->open[age] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	}
	return meter;
}

void meter_free(struct meter *meter)
{
	for (unsigned int i = 0; i < meter->count; i++) {
		struct gauge *gauge = &meter->gauges[i];

		stop_gauge(gauge);
		watch_free(gauge->watch);
		g_clear_pointer(&gauge->pair, pair_free);
		g_hash_table_unref(gauge->open[0]);
		g_hash_table_unref(gauge->open[1]);
	}
	g_free(meter);
}

void meter_reset(struct meter *meter)
{
	for (unsigned int i = 0; i < meter->count; i++) {
		struct gauge *gauge = &meter->gauges[i];
		g_autoptr(watch_t) old = gauge->watch;

		stop_gauge(gauge);
		start_gauge(meter, gauge, old->name);
		gauge->watch->members = g_steal_pointer(&old->members);
	}
}

/* Whether the watch of a pattern counts a function. A glob leaves out pieces of functions. */
static bool covers(const char *pattern, const char *label)
{
	const char *patterns[] = { pattern, NULL };

	return patterns_match_label((GStrv)patterns, label) &&
	       !(pattern_is_glob(pattern) && function_is_piece(label));
}

/* Returns the indexes of the gauges that count a function. */
static const GArray *gauges_of(struct meter *meter, struct callee *callee)
{
	if (callee->watches)
		return callee->watches;
	callee->watches = g_array_new(false, false, sizeof(unsigned int));
	for (unsigned int i = 0; i < meter->functions; i++) {
		struct watch *watch = meter->gauges[i].watch;

		if (!covers(watch->name, callee->label))
			continue;
		g_array_append_val(callee->watches, i);
		list_add(&watch->members, callee->label);
		if (meter->spec->disjoint)
			break;
	}
	return callee->watches;
}

static struct gauge *gauge_at(struct meter *meter, const GArray *indexes, unsigned int i)
{
	return &meter->gauges[g_array_index(indexes, unsigned int, i)];
}

static struct part *find_part(struct gauge *gauge, const char *function, const struct actor *actor)
{
	g_autofree char *where = NULL;
	const char *label = function;
	struct figure number;
	struct part *part;

	if (gauge->key == KEY_COMM) {
		label = actor->name[0] ? actor->name : "<...>";
	} else if (gauge->key != KEY_FUNCTION) {
		g_snprintf(number.text, sizeof(number.text), "%d",
			   gauge->key == KEY_CPU ? actor->cpu : actor->pid);
		label = number.text;
	}
	part = g_hash_table_lookup(gauge->parts, label);
	if (part)
		return part;
	if (g_hash_table_size(gauge->parts) >= METER_MAX_PARTS)
		return watch_part(gauge->watch, "other", NULL);
	where = g_strdup_printf("%s == %s", gauge->watch->by, label);
	part = watch_part(gauge->watch, label, where);
	g_hash_table_insert(gauge->parts, part->label, part);
	return part;
}

static struct actor actor_of(const struct thread *thread, const struct record *record)
{
	struct actor actor = { record->time, thread->tid, thread->pid ? thread->pid : thread->tid,
			       record->cpu };

	memcpy(actor.name, thread->name, sizeof(actor.name));
	return actor;
}

static void add_sample(struct gauge *gauge, const struct actor *actor, struct line *last,
		       uint64_t origin)
{
	histogram_add(&gauge->watch->total, last->duration);
	if (gauge->key != KEY_NONE)
		histogram_add(&find_part(gauge, last->function, actor)->histogram, last->duration);
	if (gauge->sieve && sieve_passes(gauge->sieve, last->duration, last->marks & MARK_FAILED)) {
		last->task = actor->name[0] ? actor->name : NULL;
		last->tid = actor->tid;
		last->cpu = actor->cpu;
		sieve_keep(gauge->sieve, last, actor->time - MIN(origin, actor->time));
	}
}

void meter_add_call(struct meter *meter, struct callee *callee, const struct thread *thread,
		    const struct record *exit, uint64_t origin)
{
	const GArray *gauges = gauges_of(meter, callee);

	for (unsigned int i = 0; i < gauges->len; i++) {
		struct line last = { .function = callee->label, .duration = exit->duration };
		struct actor actor = actor_of(thread, exit);

		actor.time -= MIN(actor.time, exit->duration);
		if (exit->detail) {
			last.marks = exit->detail->marks;
			last.result_text = exit->detail->result_text;
		}
		add_sample(gauge_at(meter, gauges, i), &actor, &last, origin);
	}
}

void meter_add_unmatched(struct meter *meter, struct callee *callee)
{
	const GArray *gauges = gauges_of(meter, callee);

	for (unsigned int i = 0; i < gauges->len; i++)
		gauge_at(meter, gauges, i)->watch->health.unmatched++;
}

void meter_note_open(struct meter *meter, struct callee *callee, bool will_end)
{
	const GArray *gauges = gauges_of(meter, callee);

	for (unsigned int i = 0; i < gauges->len; i++) {
		gauge_at(meter, gauges, i)->open_calls += will_end;
		gauge_at(meter, gauges, i)->dead_calls += !will_end;
	}
}

static void retire_older(struct gauge *gauge)
{
	GHashTable *older = gauge->open[1];

	gauge->watch->health.unmatched += g_hash_table_size(older);
	g_hash_table_remove_all(older);
	gauge->open[1] = gauge->open[0];
	gauge->open[0] = older;
}

static struct actor *take_begun(struct gauge *gauge, void *key)
{
	void *actor = NULL;

	if (!g_hash_table_steal_extended(gauge->open[0], key, NULL, &actor))
		g_hash_table_steal_extended(gauge->open[1], key, NULL, &actor);
	return actor;
}

void meter_add_half(struct meter *meter, const struct thread *thread, const struct record *half,
		    bool counts, uint64_t origin)
{
	void *key = GSIZE_TO_POINTER(half->duration);
	g_autofree struct actor *begun = NULL;
	struct gauge *gauge;

	if (half->function >= meter->count - meter->functions)
		return;
	gauge = &meter->gauges[meter->functions + half->function];
	begun = take_begun(gauge, key);
	if (half->kind == RECORD_END) {
		if (begun && half->time >= begun->time) {
			struct line last = { .function = gauge->watch->name,
					     .duration = half->time - begun->time };

			add_sample(gauge, begun, &last, origin);
		} else if (begun) {
			gauge->watch->health.unmatched++;
		}
		return;
	}
	if (begun && gauge->pair && gauge->pair->preset && gauge->pair->preset->keep_first) {
		g_hash_table_insert(gauge->open[0], key, g_steal_pointer(&begun));
		return;
	}
	gauge->watch->health.unmatched += begun != NULL;
	if (counts) {
		struct actor actor = actor_of(thread, half);

		if (g_hash_table_size(gauge->open[0]) >= METER_MAX_OPEN / 2)
			retire_older(gauge);
		g_hash_table_insert(gauge->open[0], key, g_memdup2(&actor, sizeof(actor)));
	}
}

void meter_break(struct meter *meter)
{
	for (unsigned int i = meter->functions; i < meter->count; i++) {
		retire_older(&meter->gauges[i]);
		retire_older(&meter->gauges[i]);
	}
}

void meter_report(struct meter *meter, GPtrArray *watches, uint64_t elapsed,
		  const struct health *health)
{
	for (unsigned int i = 0; i < meter->count; i++) {
		struct gauge *gauge = &meter->gauges[i];
		struct watch *watch = watch_new(gauge->watch->name);

		watch_merge(watch, gauge->watch);
		watch->is_pair = i >= meter->functions;
		watch->elapsed = elapsed;
		for (enum key key = watch->is_pair ? KEY_COMM : KEY_FUNCTION; key < KEY_NONE; key++)
			list_add(&watch->keys, key_names[key]);
		if (gauge->pair) {
			list_add(&watch->members, gauge->pair->begin.event);
			list_add(&watch->members, gauge->pair->end.event);
		}
		if (gauge->sieve)
			sieve_list(gauge->sieve, watch->calls);
		health_merge(&watch->health, health);
		watch->health.unmatched += gauge->dead_calls;
		watch->health.in_flight += gauge->open_calls + g_hash_table_size(gauge->open[0]) +
					   g_hash_table_size(gauge->open[1]);
		gauge->open_calls = gauge->dead_calls = 0;
		watch_sort(watch);
		g_ptr_array_add(watches, watch);
	}
}
