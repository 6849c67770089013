/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/progress.h"

void progress_expect(struct progress *progress, unsigned int steps)
{
	if (progress)
		progress->total += steps;
}

bool progress_take(struct progress *progress, unsigned int steps, GError **error)
{
	if (!progress)
		return true;
	progress->done += steps;
	return !progress->cancelled || fail(error, ERROR_CANCELLED, _("cancelled"));
}
