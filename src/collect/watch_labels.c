/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/watch_labels.h"

#include <fts.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "collect/watch_keys.h"
#include "model/pattern.h"

struct labels {
	const struct plan *plan;
	const struct symbols *symbols;
	const struct key *key;
	GHashTable *cgroups; /* the path of each id that has been seen */
	struct label rows[WATCH_PARTS];
};

struct labels *labels_new(const struct plan *plan, const struct symbols *symbols)
{
	struct labels *labels = g_new0(struct labels, 1);

	labels->plan = plan;
	labels->symbols = symbols;
	labels->cgroups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	for (unsigned int i = 0; !labels->key && i < plan->members->len; i++)
		labels->key = ((struct member *)plan->members->pdata[i])->by;
	labels->rows[0].text = g_strdup("(other)");
	return labels;
}

void labels_free(struct labels *labels)
{
	for (size_t i = 0; i < WATCH_PARTS; i++) {
		g_free(labels->rows[i].text);
		g_free(labels->rows[i].where);
	}
	g_hash_table_unref(labels->cgroups);
	g_free(labels);
}

/* A cgroup's id is the inode number of its folder. */
static void read_cgroups(GHashTable *cgroups)
{
	g_autofree char *root = tasks_cgroup_root();
	FTS *walk = root ? fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV,
				    NULL) :
			   NULL;

	for (const FTSENT *entry; walk && (entry = fts_read(walk));)
		if (entry->fts_info == FTS_D)
			g_hash_table_insert(
				cgroups, GSIZE_TO_POINTER(entry->fts_statp->st_ino),
				g_strdup(entry->fts_level ? entry->fts_path + strlen(root) : "/"));
	if (walk)
		fts_close(walk);
}

static struct label label_cgroup(struct labels *labels, uint64_t id)
{
	const char *path;

	if (!g_hash_table_contains(labels->cgroups, GSIZE_TO_POINTER(id)))
		read_cgroups(labels->cgroups);
	path = g_hash_table_lookup(labels->cgroups, GSIZE_TO_POINTER(id));
	if (!path)
		return (struct label){ g_strdup_printf("(cgroup %" PRIu64 ")", id), NULL };
	return (struct label){ g_strdup(path), g_strdup(path) };
}

static struct label label_number(const struct key *key, uint64_t value)
{
	GString *text = g_string_new(NULL);
	char *number = key->operand.is_signed ? g_strdup_printf("%" PRId64, (int64_t)value) :
						g_strdup_printf("%" PRIu64, value);

	if (key->operand.in_ranges && (int64_t)value > 1) {
		g_string_printf(text, "%s..%" PRIu64, number, 2 * value - 1);
		g_free(number);
		number = g_strdup(text->str);
	} else if (key->operand.meaning == MEANS_SYSCALL && value / SYSCALL_COMPAT == 1) {
		g_string_printf(text, "compat:%" PRIu64, value % SYSCALL_COMPAT);
	} else if (key->operand.meaning == MEANS_SYSCALL && syscall_name(value)) {
		g_string_append(text, syscall_name(value));
	} else if (key->operand.meaning == MEANS_ERRNO) {
		g_string_append(text, value ? value_errno_name((int)value) ?: number : "success");
	} else if (strcmp(key->name, "retval") == 0) {
		value_append_result(text, &key->type, value);
	} else {
		value_append(text, &key->type, value);
	}
	return (struct label){ g_string_free(text, false), number };
}

/* Here `where` is only the value. */
static struct label label_value(struct labels *labels, const struct part_name *name)
{
	const GPtrArray *members = labels->plan->members;
	uint64_t value = name->value[0];
	char *text;

	switch (labels->key->operand.kind) {
	case OPERAND_TEXT:
	case OPERAND_DYNAMIC_TEXT:
	case OPERAND_COMM:
		text = g_strndup((const char *)name->value, sizeof(name->value));
		return (struct label){ text, g_strconcat("\"", text, "\"", NULL) };
	case OPERAND_PID:
	case OPERAND_TID:
		return (struct label){ g_strdup_printf("%" PRIu64 " %.16s", value,
						       (const char *)name->comm),
				       g_strdup_printf("%" PRIu64, value) };
	case OPERAND_CGROUP:
		return label_cgroup(labels, value);
	case OPERAND_CALLER:
		text = symbols_label(labels->symbols, value);
		return (struct label){ text, label_pattern(text) };
	case OPERAND_FUNCTION:
		text = g_strdup(
			((struct member *)members->pdata[MIN(value, members->len - 1)])->label);
		return (struct label){ text, label_pattern(text) };
	default:
		return label_number(labels->key, value);
	}
}

const struct label *labels_get(struct labels *labels, unsigned int row,
			       const struct part_name *name)
{
	struct label *label = &labels->rows[row];

	if (!label->text) {
		struct label made = label_value(labels, name);

		label->text = made.text;
		label->where = made.where ?
				       g_strconcat(labels->key->name, " == ", made.where, NULL) :
				       NULL;
		g_free(made.where);
	}
	return label;
}
