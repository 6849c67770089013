/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ui/widgets/meter.h"

#include <math.h>

#define PROGRESS_WIDTH 20

static int steps_of(double fraction, int steps)
{
	return fraction > 0 ? MAX(1, (int)lround(MIN(fraction, 1) * steps)) : 0;
}

void meter_bar(struct area *area, enum role role, double fraction, int width)
{
	struct area bar = area_left(area, width);
	int eighths = steps_of(fraction, bar.width * 8);

	area_put(&bar, role, u'█', eighths / 8);
	if (eighths % 8)
		area_put(&bar, role, u" ▏▎▍▌▋▊▉"[eighths % 8], 1);
	area_put(&bar, ROLE_BAR, ' ', bar.width);
}

void meter_progress(struct area *area, double fraction)
{
	struct area bar = area_left(area, PROGRESS_WIDTH);

	area_put(&bar, ROLE_BAR, u'█', steps_of(fraction, bar.width));
	area_put(&bar, ROLE_FAINT, u'·', bar.width);
}

void meter_spark(struct area *area, double fraction)
{
	area_put(area, ROLE_BAR, u" ▁▂▃▄▅▆▇"[steps_of(fraction, 7)], 1);
}

void meter_shade(struct area *area, double fraction)
{
	area_put(area, ROLE_BAR, u" ·░▒▓█"[steps_of(fraction, 5)], 1);
}
