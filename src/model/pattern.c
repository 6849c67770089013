/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/pattern.h"

#include <fnmatch.h>
#include <string.h>

#define MODULE_MARK ":mod:"

bool pattern_is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[") || g_str_has_prefix(pattern, MODULE_MARK);
}

bool pattern_is_user(const char *pattern)
{
	return strchr(pattern, ':') && !strstr(pattern, MODULE_MARK);
}

bool function_is_piece(const char *name)
{
	return strstr(name, ".part.") || strstr(name, ".cold");
}

static bool name_matches(const char *glob, const char *name)
{
	size_t literal = strcspn(glob, "*?[\\");

	if (strncmp(glob, name, literal) != 0)
		return false;
	if (glob[literal])
		return fnmatch(glob, name, 0) == 0;
	return !name[literal] || (name[literal] == '.' && !function_is_piece(name + literal));
}

bool pattern_matches(const char *pattern, const char *name, const char *module)
{
	const char *mark = strchr(pattern, ':');
	g_autofree char *glob = NULL;
	g_autofree char *wanted = NULL;

	if (!mark)
		return name_matches(pattern, name);
	if (!module || !g_str_has_prefix(mark, MODULE_MARK))
		return false;
	/* The kernel spells a module's name with underscores, and modprobe takes either. */
	wanted = g_strdup(mark + strlen(MODULE_MARK));
	if (!strchr(wanted, '['))
		g_strdelimit(wanted, "-", '_');
	glob = g_strndup(pattern, mark - pattern);
	return fnmatch(wanted, module, 0) == 0 && (!*glob || name_matches(glob, name));
}

char *label_split(char *label)
{
	char *bracket = strstr(label, " [");

	if (!bracket)
		return NULL;
	*bracket = '\0';
	return g_strdelimit(bracket + 2, "]", '\0');
}

static bool matches_label(const char *pattern, const char *label)
{
	g_autofree char *name = g_strdup(label);
	const char *module = label_split(name);

	return pattern_matches(pattern, name, module);
}

/* Thousands of patterns may meet thousands of labels, and most differ within a few letters. */
static inline bool may_match(const char *pattern, const char *label)
{
	for (; *pattern == *label && (g_ascii_isalnum(*pattern) || *pattern == '_'); pattern++)
		label++;
	return !g_ascii_isalnum(*pattern) && *pattern != '_';
}

bool patterns_match_label(GStrv patterns, const char *label)
{
	for (; patterns && *patterns; patterns++)
		if (may_match(*patterns, label) && matches_label(*patterns, label))
			return true;
	return false;
}

char *function_label(const char *name, const char *module)
{
	return module ? g_strconcat(name, " [", module, "]", NULL) : g_strdup(name);
}

char *label_pattern(const char *label)
{
	g_autofree char *name = g_strdup(label);
	const char *module = label_split(name);

	return g_strconcat(name, module ? MODULE_MARK : NULL, module, NULL);
}
