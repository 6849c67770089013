/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/sieve.h"

/* A percentile is found anew after this many calls. */
#define PERCENTILE_PERIOD 64

struct sieve {
	struct keeper *keeper;
	struct call *newest;
	bool errors;
	double percentile;
	uint64_t bar;
	struct histogram durations;
};

struct sieve *sieve_new(const struct spec *spec)
{
	struct sieve *sieve = g_new0(struct sieve, 1);

	sieve->keeper = keeper_new();
	sieve->errors = spec->errors;
	sieve->percentile = spec->slow.percentile;
	sieve->bar = spec->slow.ns;
	return sieve;
}

void sieve_free(struct sieve *sieve)
{
	g_clear_pointer(&sieve->newest, call_unref);
	keeper_free(sieve->keeper);
	histogram_clear(&sieve->durations);
	g_free(sieve);
}

bool sieve_passes(struct sieve *sieve, uint64_t duration, bool failed)
{
	struct histogram *durations = &sieve->durations;

	if (sieve->percentile > 0) {
		histogram_add(durations, duration);
		if (durations->count < PERCENTILE_PERIOD ||
		    durations->count % PERCENTILE_PERIOD == 0)
			sieve->bar = histogram_percentile(durations, sieve->percentile);
	}
	return duration >= sieve->bar && (failed || !sieve->errors);
}

struct call *sieve_keep(struct sieve *sieve, const struct line *last, uint64_t start)
{
	bool failed = last->marks & MARK_FAILED;
	struct call *call;

	if (!keeper_wants(sieve->keeper, last->duration, failed))
		return NULL;
	g_clear_pointer(&sieve->newest, call_unref);
	call = sieve->newest = call_new();
	call->time = start;
	call->duration = last->duration;
	call->function = g_strdup(last->function);
	call->task = g_strdup(last->task);
	call->result = g_strdup(last->result_text);
	call->tid = last->tid;
	call->cpu = last->cpu;
	call->failed = failed;
	keeper_offer(sieve->keeper, call);
	return call;
}

void sieve_list(const struct sieve *sieve, GPtrArray *calls)
{
	keeper_list(sieve->keeper, calls);
}
