/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Quantities drawn as shapes. Whatever is above zero is visible. */
#pragma once

#include "ui/widgets/canvas.h"

/* A bar over `fraction` of `width` columns, which it cuts off the area. */
void meter_bar(struct area *area, enum role role, double fraction, int width);
/* A short bar that also shows how much is left. */
void meter_progress(struct area *area, double fraction);
/* One cell each: a column of that height, and a patch of that density. */
void meter_spark(struct area *area, double fraction);
void meter_shade(struct area *area, double fraction);

/* `part` of `whole`, and 0 of nothing. */
static inline double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}
