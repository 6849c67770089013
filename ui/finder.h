/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fuzzy search in a catalog, quick enough to run on every key over all of a kernel's names. */
#pragma once

#include "model/catalog.h"

struct finder *finder_new(struct catalog *catalog); /* takes its own reference */
void finder_free(struct finder *finder);

struct search {
	const char *query; /* words that must all match, or one glob */
	unsigned int kinds; /* a bit for each enum entry_kind */
	const char *partner_of; /* an event, whose likely ends then come first; or NULL */
	unsigned int limit;

	/* The answer. */
	unsigned int count; /* of all matches */
	unsigned int literal; /* of the best ones, which hold the words as they were typed */
};

/* Returns the best entries, best first. They belong to the catalog. */
GPtrArray *finder_search(const struct finder *finder, struct search *search);
const struct catalog *finder_catalog(const struct finder *finder);
