/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Several results as one, and a saved result as a new spec asks to see it. */
#pragma once

#include "model/snapshot.h"

/* A spec that names nothing asks for all that its files hold. */
bool spec_wants_all(const struct spec *spec);
/* The screens always get a file's graph, as it costs the kernel nothing. */
bool spec_wants_graph(const struct spec *spec);
/* Whether it names or narrows anything, and so may ask for what a snapshot does not hold. */
bool spec_is_demanding(const struct spec *spec);

/* Both share what is immutable with their source. `into` may be fresh, but must not be shared. */
void snapshot_adopt(struct snapshot *into, const struct snapshot *from);
void snapshot_merge(struct snapshot *into, const struct snapshot *from);

/*
 * The watches and graph of `saved` that `spec` asks for, if it has them. Fails if the spec changes
 * what is counted in a way that sums cannot follow.
 */
struct snapshot *snapshot_select(const struct snapshot *saved, const struct spec *spec,
				 GError **error);
