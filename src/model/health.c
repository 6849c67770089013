/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/health.h"

#include "model/text.h"

static void add_all(GStrv *into, GStrv from)
{
	if (!*into) {
		*into = g_strdupv(from);
		return;
	}
	for (; from && *from; from++)
		list_add(into, *from);
}

void health_merge(struct health *into, const struct health *from)
{
	into->lost += from->lost;
	into->unmatched += from->unmatched;
	into->in_flight += from->in_flight;
	into->unreadable += from->unreadable;
	if (!into->engine) {
		into->engine = g_strdup(from->engine);
		into->reason = g_strdup(from->reason);
		into->cost = from->cost;
		into->floor = from->floor;
	}
	add_all(&into->skipped, from->skipped);
	add_all(&into->notes, from->notes);
}

void health_clear(struct health *health)
{
	g_free(health->engine);
	g_free(health->reason);
	g_strfreev(health->skipped);
	g_strfreev(health->notes);
	*health = (struct health){ 0 };
}

char *health_summary(const struct health *health)
{
	GString *out = g_string_new(NULL);

	g_string_printf(out, _("%s: %s lost, %s unmatched, %s in flight"),
			health->lost || health->unreadable ? _("INCOMPLETE") : _("exact"),
			text_count(health->lost).text, text_count(health->unmatched).text,
			text_count(health->in_flight).text);
	if (health->unreadable)
		g_string_append_printf(out, _(", lines not understood: %s"),
				       text_count(health->unreadable).text);
	if (health->skipped)
		g_string_append_printf(out, _(", %u not hooked"), list_length(health->skipped));
	return g_string_free(out, false);
}

char *health_method(const struct health *health)
{
	GString *out = g_string_new(health->engine);

	if (health->cost)
		g_string_append_printf(out, _(", adds about %s a call"),
				       text_time(health->cost).text);
	if (health->floor)
		g_string_append_printf(out, _(", floor %s"), text_time(health->floor).text);
	return g_string_free(out, false);
}
