/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ui/finder.h"

#include "model/pattern.h"
#include "ui/spelling.h"

#define MAX_WORDS 8
#define FEW_MATCHES 100 /* with more close ones than this, loose ones are not looked for */
#define UPPER_CASE (1U << 31)
#define LENGTH_RANKS 64
#define KIND_BONUS 16
#define TIER_RANKS (LENGTH_RANKS + KIND_BONUS + 2)
#define RANKS (TIERS * TIER_RANKS)

/* How well a name holds a word. */
enum tier { MISSING, SCATTERED, INSIDE, WORD_START, WHOLE_WORD, EXACT, TIERS };

/* All that a search needs of one entry. Most are turned away by `letters` alone. */
struct prepared {
	const char *name; /* in lower case */
	uint64_t pairs; /* a hashed bit for each two neighbouring characters */
	uint32_t letters, initials; /* a bit for each letter, and for those that begin a word */
	uint8_t length, stem; /* the stem follows "subsystem:" or "__x64_sys_" */
	uint8_t kind, rank;
};

struct finder {
	struct catalog *catalog;
	struct prepared *names;
	GStringChunk *lowered;
	uint32_t bits[256];
};

struct word {
	const char *text;
	size_t length;
	uint64_t pairs;
	uint32_t initial; /* the bit of its first letter, if that is one */
	const char *alias; /* the end of other names that it stands for, or NULL */
};

/* How file systems end the names of the functions that serve these system calls. */
static const char *const aliases[][2] = {
	{ "fsync", "_sync_file" },
	{ "fdatasync", "_sync_file" },
	{ "getdents", "_readdir" },
};

/* What the second event of a pair says where the first says this. */
static const char *const opposites[][2] = {
	{ "enter", "exit" },	  { "entry", "exit" },	    { "begin", "end" },
	{ "start", "end" },	  { "start", "stop" },	    { "start", "done" },
	{ "start", "finish" },	  { "start", "complete" },  { "issue", "complete" },
	{ "submit", "complete" }, { "acquire", "release" },
};

static uint32_t letters_of(const struct finder *finder, const char *text)
{
	uint32_t letters = 0;

	for (; *text; text++)
		letters |= finder->bits[(unsigned char)*text];
	return letters;
}

static uint64_t pair_bit(unsigned char first, unsigned char second)
{
	return UINT64_C(1) << ((first * 11 + second) & 63);
}

static uint64_t pairs_of(const char *text)
{
	uint64_t pairs = 0;

	for (; text[0] && text[1]; text++)
		pairs |= pair_bit(text[0], text[1]);
	return pairs;
}

static void scan(const struct finder *finder, struct prepared *name)
{
	const unsigned char *at = (const unsigned char *)name->name;
	uint32_t letters = 0, initials = finder->bits[*at];
	uint64_t pairs = 0;

	for (; *at; at++) {
		letters |= finder->bits[*at];
		pairs |= pair_bit(at[0], at[1]);
		if (*at == '_' || *at == ':')
			initials |= finder->bits[at[1]];
	}
	name->letters = letters;
	name->initials = initials;
	name->pairs = pairs;
	name->length = MIN((const char *)at - name->name, UINT8_MAX);
}

static void prepare(struct finder *finder, const struct entry *entry, struct prepared *name)
{
	static const uint8_t bonuses[] = { [ENTRY_FUNCTION] = KIND_BONUS / 2,
					   [ENTRY_SYSCALL] = KIND_BONUS,
					   [ENTRY_USER] = KIND_BONUS / 2 };
	const char *stem = NULL;

	*name = (struct prepared){ entry->name, .kind = entry->kind };
	scan(finder, name);
	if (name->letters & UPPER_CASE) {
		g_autofree char *lower = g_ascii_strdown(entry->name, -1);

		name->name = g_string_chunk_insert(finder->lowered, lower);
		scan(finder, name);
	}
	if (entry->kind == ENTRY_SYSCALL && strstr(name->name, "sys_"))
		stem = strstr(name->name, "sys_") + strlen("sys_");
	else if (entry->kind != ENTRY_FUNCTION && strchr(name->name, ':'))
		stem = strrchr(name->name, ':') + 1;
	name->stem = stem ? MIN(stem - name->name, name->length) : 0;
	name->rank =
		bonuses[entry->kind] + LENGTH_RANKS -
		MIN(name->length - (entry->kind == ENTRY_SYSCALL ? name->stem : 0), LENGTH_RANKS);
	/* The few pairs keep the order of their table. */
	if (entry->kind == ENTRY_PRESET)
		name->rank = TIER_RANKS - 1;
	if (entry->module)
		name->letters |= letters_of(finder, entry->module);
}

struct finder *finder_new(struct catalog *catalog)
{
	struct finder *finder = g_new0(struct finder, 1);

	finder->catalog = catalog_ref(catalog);
	finder->names = g_new(struct prepared, catalog->entries->len);
	finder->lowered = g_string_chunk_new(4096);
	for (int letter = 0; letter < 26; letter++) {
		finder->bits['a' + letter] = 1U << letter;
		finder->bits['A' + letter] = 1U << letter | UPPER_CASE;
	}
	for (int digit = 0; digit < 10; digit++)
		finder->bits['0' + digit] = 1U << (26 + digit % 4);
	finder->bits[':'] = 1U << 30;
	for (unsigned int i = 0; i < catalog->entries->len; i++)
		prepare(finder, &g_array_index(catalog->entries, struct entry, i),
			&finder->names[i]);
	return finder;
}

void finder_free(struct finder *finder)
{
	catalog_unref(finder->catalog);
	g_string_chunk_free(finder->lowered);
	g_free(finder->names);
	g_free(finder);
}

const struct catalog *finder_catalog(const struct finder *finder)
{
	return finder->catalog;
}

static bool is_edge(char character)
{
	return !character || character == '_' || character == ':' || character == '.';
}

static enum tier tier_in_name(const struct prepared *name, const struct word *word)
{
	enum tier tier = MISSING;

	for (const char *at = name->name; (at = find_text(at, word->text)); at++) {
		size_t start = at - name->name;

		if (!at[word->length] && (!start || start == name->stem))
			return EXACT;
		if (start && !is_edge(at[-1]))
			tier = MAX(tier, INSIDE);
		else if (is_edge(at[word->length]))
			return WHOLE_WORD;
		else
			tier = WORD_START;
		/* A letter or two match nearly every name, and deserve no closer look. */
		if (word->length < 3)
			break;
	}
	return tier;
}

static enum tier tier_of(const struct prepared *name, const char *module, const struct word *word,
			 bool loosely)
{
	enum tier tier = MISSING;

	if (word->length == 1 && word->initial)
		return name->initials & word->initial ? WORD_START : INSIDE;
	if (!loosely && !(word->pairs & ~name->pairs))
		tier = tier_in_name(name, word);
	if (word->alias && g_str_has_suffix(name->name, word->alias))
		return EXACT;
	if (tier)
		return tier;
	if (module && *module == *word->text && g_str_has_prefix(module, word->text))
		return INSIDE;
	if (!loosely || word->initial & ~name->initials)
		return MISSING;
	return holds_in_order(name->name, word->text) ? SCATTERED : MISSING;
}

static enum tier tier_as_partner(const char *name, const char *begin, GPtrArray *partners)
{
	size_t common = 0;

	if (g_str_equal(name, begin))
		return MISSING;
	if (g_ptr_array_find_with_equal_func(partners, name, g_str_equal, NULL))
		return EXACT;
	while (name[common] && name[common] == begin[common])
		common++;
	if (common <= strcspn(begin, ":"))
		return SCATTERED;
	return strchr(begin + common, '_') ? INSIDE : WORD_START;
}

static GPtrArray *list_partners(const char *begin)
{
	GPtrArray *partners = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; begin && i < G_N_ELEMENTS(opposites); i++) {
		g_autoptr(GString) name = g_string_new(begin);

		if (g_string_replace(name, opposites[i][0], opposites[i][1], 1))
			g_ptr_array_add(partners, g_strdup(name->str));
	}
	return partners;
}

struct matcher {
	struct word words[MAX_WORDS];
	unsigned int word_count;
	uint32_t letters;
	char last; /* of a glob, unless it is a wildcard */
	bool loosely; /* the letters of a word may lie apart */
	bool glob, intricate; /* the second: with a class of characters, or a module */
	GPtrArray *partners;
};

static enum tier match(const struct matcher *matcher, const struct search *search,
		       const struct prepared *name, const struct entry *entry)
{
	enum tier tier = EXACT;

	if (matcher->glob && name->kind > ENTRY_SYSCALL)
		return MISSING;
	if (matcher->intricate)
		return pattern_matches(search->query, entry->name, entry->module) ? INSIDE :
										    MISSING;
	if (matcher->last && name->length && name->length < UINT8_MAX &&
	    entry->name[name->length - 1] != matcher->last)
		return MISSING;
	if (matcher->glob)
		return fits_glob(entry->name, search->query) ? INSIDE : MISSING;
	if (!matcher->word_count && search->partner_of)
		return tier_as_partner(entry->name, search->partner_of, matcher->partners);
	if (!matcher->word_count)
		return name->kind == ENTRY_PRESET ? EXACT : INSIDE;
	for (unsigned int i = 0; tier && i < matcher->word_count; i++) {
		enum tier own = tier_of(name, entry->module, &matcher->words[i], matcher->loosely);

		tier = MIN(tier, own);
	}
	return tier;
}

/* `text` is cut into the words. */
static void matcher_init(struct matcher *matcher, const struct finder *finder,
			 const struct search *search, char *text)
{
	*matcher = (struct matcher){ .glob = pattern_is_glob(text),
				     .partners = list_partners(search->partner_of) };
	matcher->intricate = matcher->glob && strpbrk(text, "[:");
	if (matcher->intricate)
		*strpbrk(text, "[:") = '\0';
	matcher->letters = letters_of(finder, text);
	if (matcher->glob && !strchr("*?", search->query[strlen(search->query) - 1]))
		matcher->last = search->query[strlen(search->query) - 1];
	for (char *word; matcher->word_count < MAX_WORDS && (word = strtok_r(text, " ", &text));) {
		struct word *added = &matcher->words[matcher->word_count++];

		*added = (struct word){ word, strlen(word), pairs_of(word) };
		if (g_ascii_isalpha(*word))
			added->initial = finder->bits[(unsigned char)*word];
		for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++) {
			if (g_str_equal(word, aliases[i][0])) {
				added->alias = aliases[i][1];
				matcher->letters &= letters_of(finder, added->alias);
			}
		}
	}
}

/* Ranks are small numbers, so the best are picked by counting them, with no comparisons. */
static GPtrArray *pick_best(const struct finder *finder, const uint16_t *ranks,
			    struct search *search)
{
	const GArray *entries = finder->catalog->entries;
	unsigned int places[RANKS] = { 0 };
	GPtrArray *best = g_ptr_array_new();

	for (unsigned int i = 0; i < entries->len; i++)
		places[ranks[i]]++;
	search->count = search->literal = 0;
	for (int rank = RANKS - 1; rank > 0; rank--) {
		unsigned int count = places[rank];

		search->literal += rank >= INSIDE * TIER_RANKS ? count : 0;
		places[rank] = search->count;
		search->count += count;
	}
	g_ptr_array_set_size(best, MIN(search->count, search->limit));
	for (unsigned int i = 0; i < entries->len; i++)
		if (ranks[i] && places[ranks[i]] < best->len)
			best->pdata[places[ranks[i]]++] = &g_array_index(entries, struct entry, i);
	return best;
}

/* Ranks the names that have no rank yet, and returns how many of them match. */
static unsigned int rank_names(const struct finder *finder, const struct matcher *matcher,
			       const struct search *search, uint16_t *ranks)
{
	const struct entry *entries = (const struct entry *)finder->catalog->entries->data;
	unsigned int count = 0, length = finder->catalog->entries->len;

	for (unsigned int i = 0; i < length; i++) {
		const struct prepared *name = &finder->names[i];
		enum tier tier;

		if (matcher->letters & ~name->letters || ranks[i] ||
		    !(search->kinds & 1U << name->kind))
			continue;
		tier = match(matcher, search, name, &entries[i]);
		if (tier) {
			ranks[i] = tier * TIER_RANKS + name->rank;
			count++;
		}
	}
	return count;
}

GPtrArray *finder_search(const struct finder *finder, struct search *search)
{
	g_autofree uint16_t *ranks = g_new0(uint16_t, finder->catalog->entries->len);
	g_autofree char *text = g_ascii_strdown(search->query, -1);
	struct matcher matcher;

	matcher_init(&matcher, finder, search, text);
	while (rank_names(finder, &matcher, search, ranks) < FEW_MATCHES && !matcher.loosely &&
	       !matcher.glob)
		matcher.loosely = true;
	g_ptr_array_unref(matcher.partners);
	return pick_best(finder, ranks, search);
}
