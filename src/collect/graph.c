/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/graph.h"

#include "collect/ftrace.h"

struct source *source_open_graph(const struct source_request *request, GError **error)
{
	return ftrace_open_graph(request, NULL, error);
}
