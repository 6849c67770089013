/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Call records: what engines and file readers hand to the assembler, in time order. */
#pragma once

#include "model/call.h"

struct line_sink {
	/* Gets every line of the trace, in the collector's thread. The line is only lent. */
	void (*write)(void *data, const struct line *line);
	/* Called when there is a lull. Returns false once nobody reads any more. */
	bool (*flush)(void *data);
	void *data;
};
