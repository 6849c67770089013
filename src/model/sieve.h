/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Applies --slow and --errors to a stream of finished calls, and keeps some of those that pass. */
#pragma once

#include "model/call.h"
#include "model/spec.h"

struct sieve *sieve_new(const struct spec *spec);
void sieve_free(struct sieve *sieve);
/* Ask once for every call: a percentile is that of the calls so far. */
bool sieve_passes(struct sieve *sieve, uint64_t duration, bool failed);
/* Keeps the call that `last` ends, and lends it for the caller to complete; or returns NULL. */
struct call *sieve_keep(struct sieve *sieve, const struct line *last, uint64_t start);
void sieve_list(const struct sieve *sieve, GPtrArray *calls);
