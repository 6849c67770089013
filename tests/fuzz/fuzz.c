/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/fuzz/fuzz.h"

#include "decode/snapshot_json.h"
#include "export/export.h"
#include "model/merge.h"

struct spec *fuzz_spec(uint8_t bits)
{
	struct spec *spec = spec_new();

	spec->graph = bits & 1 ? GRAPH_TRACE : GRAPH_PROFILE;
	spec->stdio = true;
	spec->depth = bits & 2 ? 2 : 0;
	spec->thresh = bits & 4 ? NS_PER_US : 0;
	spec->noirqs = spec->nosleep_time = bits & 8;
	spec->keep = bits & 16;
	spec->args = spec->retval = spec->retaddr = spec->verbose = bits & 32;
	if (bits & 64)
		list_add(&spec->roots, "*a*");
	if (bits & 128) {
		list_add(&spec->functions, "*");
		spec->by = g_strdup("comm");
	}
	return spec;
}

void fuzz_use(const struct snapshot *snapshot)
{
	g_autoptr(GString) out = g_string_new(NULL);
	g_autoptr(snapshot_t) reopened = NULL;
	g_autoptr(snapshot_t) narrowed = NULL;
	g_autoptr(spec_t) filters = fuzz_spec(2 | 64);
	GError *error = NULL;

	export_write(out, formats, snapshot, NULL);
	reopened = snapshot_json_read(out->str, out->len, &error);
	g_assert_no_error(error);
	for (const struct format *format = formats + 1; format->name; format++)
		export_write(g_string_truncate(out, 0), format, snapshot, NULL);
	narrowed = snapshot_select(snapshot, filters, NULL);
	snapshot_merge(reopened, narrowed ? narrowed : snapshot);
	snapshot_merge(reopened, snapshot);
	diff_text_write(out, snapshot, reopened);
}
