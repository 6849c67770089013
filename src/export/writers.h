/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The writers behind the table of formats. Each has a file of its own. */
#pragma once

#include "export/export.h"

bool snapshot_json_write(GString *out, const struct snapshot *snapshot, GError **error);
bool perf_text_write(GString *out, const struct snapshot *snapshot, GError **error);
bool csv_write(GString *out, const struct snapshot *snapshot, GError **error);
bool folded_write(GString *out, const struct snapshot *snapshot, GError **error);
bool trace_event_write(GString *out, const struct snapshot *snapshot, GError **error);
bool html_write(GString *out, const struct snapshot *snapshot, GError **error);
bool metrics_write(GString *out, const struct snapshot *snapshot, GError **error);

extern const struct stream_ops trace_text_stream, trace_event_stream;

/* The flame graph of the HTML page. */
void html_flame_write(GString *out, const struct graph *graph);
