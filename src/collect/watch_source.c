/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/source.h"

struct source *source_open_bpf_watch(G_GNUC_UNUSED const struct source_request *request,
				     G_GNUC_UNUSED bool last_resort, GError **error)
{
	return fail_null(error, ERROR_UNSUPPORTED, _("this build has no BPF latency engine"));
}
