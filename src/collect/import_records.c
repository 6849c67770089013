/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the importers of text and of trace.dat share. */
#include "collect/importer.h"
#include "model/merge.h"
#include "model/meter.h"

struct spec *import_spec(const struct import *import, GError **error)
{
	const struct spec *asked = import->spec;
	struct spec *spec;

	if (asked->cgroup || asked->off_cpu || asked->where)
		return fail_null(error, ERROR_FAILED, _("--%s cannot be applied to a trace file"),
				 asked->cgroup ? "cgroup" :
				 asked->where  ? "where" :
						 "off-cpu");
	if (asked->by && !meter_has_key(asked->by))
		return fail_null(
			error, ERROR_FAILED,
			_("a trace file can be broken down by function, comm, pid or cpu"));
	spec = spec_copy(asked);
	if (spec->graph == GRAPH_OFF && spec_wants_graph(spec))
		spec->graph = GRAPH_TRACE;
	return spec;
}

struct assembler_setup import_setup(const struct import *import, const struct spec *spec)
{
	return (struct assembler_setup){
		.spec = spec,
		.functions = spec->functions,
		.pairs = spec->pairs,
		.sink = import->sink,
		.lone_exits = true,
		.listed = spec->pids->len || spec->tids->len,
	};
}

/* A trace knows threads only, so a pid stands for its main thread. */
void import_admit_threads(struct assembler *assembler, const struct spec *spec)
{
	const GArray *lists[] = { spec->pids, spec->tids };

	for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
		for (unsigned int i = 0; i < lists[list]->len; i++)
			assembler_admit_thread(assembler, g_array_index(lists[list], int32_t, i),
					       true);
}
