/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the records that the BPF programs write, and turns their values into text. */
#pragma once

#include "collect/lookup.h"
#include "collect/probes.h"

/* Gets a struct graph_event, which is a struct graph_long_event if `size` says so. */
typedef void probe_event_taker(void *data, const struct graph_event *event, size_t size);

/* `probes` and `lookup` must outlive it. */
struct probe_events *probe_events_new(struct probes *probes, struct lookup *lookup,
				      probe_event_taker *take, void *data, GError **error);
void probe_events_free(struct probe_events *events);
int probe_events_fd(const struct probe_events *events);
/* Hands on the records that there are, but stops at time `deadline`. */
void probe_events_read(struct probe_events *events, uint64_t deadline);

/* Returns false if the record has no values. The strings last until the next call. */
bool probe_events_detail(struct probe_events *events, const struct graph_event *event, size_t size,
			 struct record_detail *detail);
/* Whether a function belongs to the hooks themselves. */
bool probe_events_is_machinery(const char *name);
