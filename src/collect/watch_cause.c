/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/watch_cause.h"

#include <bpf/bpf.h>

#include "collect/calibration.h"
#include "model/pattern.h"

#define BLOCKAGES_KEPT 64

G_STATIC_ASSERT(WATCH_SLOWEST >= KEEPER_SLOWEST && WATCH_FAILED >= KEEPER_FAILED);
G_STATIC_ASSERT(WATCH_PER_OCTAVE >= KEEPER_PER_OCTAVE);

struct cause {
	const struct hooks *hooks;
	const struct symbols *symbols;
	struct ring_buffer *ring; /* NULL unless calls are kept */
	struct keeper *keeper;
	uint64_t origin;
	GHashTable *stacks; /* the frames of each stack id that has been seen */
};

/* The hook itself lies on top of each stack. */
static GStrv name_frames(const struct cause *cause, const __u64 *frames)
{
	static const char *const own[] = { "bpf_prog_*",	 "bpf_trampoline_*",
					   "bpf_trace_run*",	 "__bpf_trace_*",
					   "__traceiter_*",	 "*:mod:bpf",
					   "*:mod:__builtin__*", NULL };
	GStrv stack = NULL;

	for (size_t i = 0; cause->symbols && i < WATCH_FRAMES && frames[i]; i++) {
		/* One less, because a call may be the last instruction of its function. */
		g_autofree char *label = symbols_label(cause->symbols, frames[i] - 1);

		if (!patterns_match_label((GStrv)own, label) && !g_str_has_prefix(label, "0x"))
			list_append(&stack, label);
	}
	return stack;
}

static char *describe_arguments(const struct member *member, const __u64 *values)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < WATCH_ARGUMENTS && member->arguments[i]; i++) {
		const char *name = member->arguments[i]->name;

		g_string_append_printf(text, "%s%s=", i ? ", " : "",
				       strchr(name, '.') ? strchr(name, '.') + 1 : name);
		value_append(text, &member->arguments[i]->type, values[i]);
	}
	return g_string_free(text, false);
}

static int take_call(void *data, void *record, G_GNUC_UNUSED size_t size)
{
	struct cause *cause = data;
	const struct plan *plan = cause->hooks->plan;
	const struct kept *kept = record;
	const struct member *member =
		plan->members->pdata[MIN(kept->function, plan->members->len - 1)];
	struct call *call;

	if (kept->start + kept->duration < cause->origin ||
	    !keeper_wants(cause->keeper, kept->duration, kept->failed))
		return 0;
	call = call_new();
	call->time = kept->start - MIN(kept->start, cause->origin);
	call->duration = kept->duration;
	call->function = g_strdup(member->label);
	call->task = g_strndup((const char *)kept->comm, sizeof(kept->comm));
	call->arguments = describe_arguments(member, kept->arguments);
	call->tid = kept->tid;
	call->cpu = kept->cpu;
	call->failed = kept->failed;
	call->stack = plan->path ? NULL : name_frames(cause, kept->stack);
	if (member->result) {
		GString *text = g_string_new(NULL);

		value_append_result(text, &member->result->type, kept->result);
		call->result = g_string_free(text, false);
	}
	keeper_offer(cause->keeper, call);
	call_unref(call);
	return 0;
}

struct cause *cause_new(const struct hooks *hooks, const struct symbols *symbols)
{
	struct cause *cause = g_new0(struct cause, 1);

	cause->hooks = hooks;
	cause->symbols = symbols;
	cause->keeper = keeper_new();
	cause->origin = clock_now();
	cause->stacks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev);
	if (hooks->state && hooks->plan->config.keeps)
		cause->ring = ring_buffer__new(hooks->kept_calls, take_call, cause, NULL);
	return cause;
}

void cause_free(struct cause *cause)
{
	ring_buffer__free(cause->ring);
	keeper_free(cause->keeper);
	g_hash_table_unref(cause->stacks);
	g_free(cause);
}

void cause_drain(struct cause *cause)
{
	if (cause->ring)
		ring_buffer__consume(cause->ring);
}

void cause_reset(struct cause *cause)
{
	struct watch_state *state = cause->hooks->state;

	keeper_free(cause->keeper);
	cause->keeper = keeper_new();
	cause->origin = clock_now();
	if (!cause->ring)
		return;
	memset(state->slowest, 0, sizeof(state->slowest));
	memset(state->kept_by_octave, 0, sizeof(state->kept_by_octave));
	state->slow_bar = state->kept_failed = state->kept_dropped = 0;
}

void cause_read_calls(const struct cause *cause, struct watch *watch)
{
	const struct spec *spec = cause->hooks->plan->spec;
	uint64_t least = histogram_percentile(&watch->total, spec->slow.percentile);

	keeper_list(cause->keeper, watch->calls);
	for (unsigned int i = watch->calls->len; spec->slow.percentile > 0 && i--;) {
		const struct call *call = watch->calls->pdata[i];

		/* A percentile is known to a bucket. */
		if (bucket_of(call->duration) < bucket_of(least) && !(call->failed && spec->errors))
			g_ptr_array_remove_index(watch->calls, i);
	}
	if (cause->ring && cause->hooks->state->kept_dropped)
		list_add(
			&watch->health.notes,
			_("Some calls to keep came too fast, so one of the slowest may be missing."));
}

static GStrv stack_of(struct cause *cause, int32_t id)
{
	__u64 frames[WATCH_FRAMES] = { 0 };

	if (!g_hash_table_contains(cause->stacks, GINT_TO_POINTER(id))) {
		bpf_map_lookup_elem(cause->hooks->stacks, &id, frames);
		g_hash_table_insert(cause->stacks, GINT_TO_POINTER(id), name_frames(cause, frames));
	}
	return g_hash_table_lookup(cause->stacks, GINT_TO_POINTER(id));
}

struct place {
	struct blockage_key key;
	struct blockage_sum sum;
};

static int longest_first(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return (a->sum.time < b->sum.time) - (a->sum.time > b->sum.time);
}

void cause_read_blockages(struct cause *cause, struct watch *watch)
{
	g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct place));
	struct place place;
	int map = cause->hooks->blockages;

	if (!watch->has_waits)
		return;
	while (bpf_map_get_next_key(map, places->len ? &place.key : NULL, &place.key) == 0 &&
	       bpf_map_lookup_elem(map, &place.key, &place.sum) == 0)
		g_array_append_val(places, place);
	g_array_sort(places, longest_first);
	for (unsigned int i = 0; i < places->len; i++) {
		const struct place *at = &g_array_index(places, struct place, i);
		struct blockage *blockage = watch_blockage(
			watch, i < BLOCKAGES_KEPT ? stack_of(cause, at->key.stack) : NULL,
			WAIT_SLEEPING + at->key.state);

		blockage->count += at->sum.count;
		blockage->time += at->sum.time;
	}
}
