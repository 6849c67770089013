/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A GHashTable would need each name copied and terminated, and hashes it a byte at a time. */
#include "decode/names.h"

#define FIRST_SLOTS 4096

struct slot {
	const char *text; /* NULL if free */
	uint32_t number;
	uint16_t length, check;
};

struct names {
	struct slot *slots;
	uint64_t mask, seed;
	GPtrArray *texts;
	GStringChunk *strings;
};

struct names *names_new(void)
{
	struct names *names = g_new0(struct names, 1);

	names->slots = g_new0(struct slot, FIRST_SLOTS);
	names->mask = FIRST_SLOTS - 1;
	names->seed = g_random_int();
	names->texts = g_ptr_array_new();
	names->strings = g_string_chunk_new(1 << 16);
	return names;
}

void names_free(struct names *names)
{
	g_free(names->slots);
	g_ptr_array_unref(names->texts);
	g_string_chunk_free(names->strings);
	g_free(names);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

static uint64_t hash_of(const struct names *names, const char *text, size_t length)
{
	uint64_t hash = names->seed, word;

	for (; length > sizeof(word); text += sizeof(word), length -= sizeof(word)) {
		memcpy(&word, text, sizeof(word));
		hash = mix(hash, word);
	}
	memcpy(&word, text, sizeof(word));
	return mix(mix(hash, GUINT64_FROM_LE(word) << (64 - 8 * length)), length);
}

static struct slot *find_slot(const struct names *names, struct span name, uint64_t hash)
{
	for (uint64_t i = hash;; i++) {
		struct slot *slot = &names->slots[i & names->mask];

		if (!slot->text || (slot->check == hash >> 48 && slot->length == name.length &&
				    memcmp(slot->text, name.start, name.length) == 0))
			return slot;
	}
}

static void grow(struct names *names)
{
	g_autofree struct slot *old = names->slots;
	uint64_t count = names->mask + 1;

	names->slots = g_new0(struct slot, 2 * count);
	names->mask = 2 * count - 1;
	for (const struct slot *slot = old; slot < old + count; slot++)
		if (slot->text)
			*find_slot(names, (struct span){ slot->text, slot->length },
				   hash_of(names, slot->text, slot->length)) = *slot;
}

uint32_t names_number(struct names *names, struct span name)
{
	uint64_t hash;
	struct slot *slot;
	char *text;

	if (!name.length || name.length > NAME_MAX_LENGTH)
		return 0;
	hash = hash_of(names, name.start, name.length);
	slot = find_slot(names, name, hash);
	if (slot->text)
		return slot->number;
	if (names->texts->len >= NAMES_MAX)
		return 0;
	text = g_string_chunk_insert_len(names->strings, name.start,
					 (gssize)name.length + TEXT_LINE_SLACK);
	text[name.length] = '\0';
	g_ptr_array_add(names->texts, text);
	*slot = (struct slot){ text, names->texts->len, name.length, hash >> 48 };
	if (names->texts->len > names->mask / 2)
		grow(names);
	return names->texts->len;
}

const char *names_text(const struct names *names, uint32_t number)
{
	return number && number <= names->texts->len ? names->texts->pdata[number - 1] : NULL;
}
