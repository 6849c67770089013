/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The function filters and the depth, applied to a graph that is summed already. */
#pragma once

#include "model/graph.h"
#include "model/spec.h"

/* Whether narrow_graph() heeds this setting. */
bool narrow_applies(const struct setting *setting);

/* What is left out, but for interrupts, becomes self time. Kept calls stay if their root does. */
struct graph *narrow_graph(const struct graph *graph, const struct spec *spec);
