/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of `perf ftrace latency`, and what fntop adds below it. */
#pragma once

#include "model/snapshot.h"

/* One histogram of all the watches, in the rows that `spec` asks for; then parts, waits and calls. */
void latency_text_write(GString *out, const struct snapshot *snapshot, const struct spec *spec);
