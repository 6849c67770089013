/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/watch_keys.h"

#include <sys/syscall.h>

#include "model/condition.h"
#include "model/pattern.h"

static const char *const syscall_names[] = {
#include <syscall_names.h>
};

const char *syscall_name(uint64_t number)
{
	return number < G_N_ELEMENTS(syscall_names) ? syscall_names[number] : NULL;
}

struct key key_of_parameter(const struct parameter *parameter, unsigned int number)
{
	const struct value_type *type = &parameter->type;
	bool is_signed = type->kind == VALUE_SIGNED || type->kind == VALUE_ENUM;

	return (struct key){ parameter->name,
			     { OPERAND_ARGUMENT, type->size ?: 8, is_signed, .place = number },
			     { type->kind, type->size, .names = type->names } };
}

const struct key *keys_find(const GArray *keys, const char *name)
{
	for (unsigned int i = 0; i < keys->len; i++)
		if (strcmp(g_array_index(keys, struct key, i).name, name) == 0)
			return &g_array_index(keys, struct key, i);
	return NULL;
}

void keys_add(struct member *member, struct key key, const char *prefix)
{
	static const char *const sizes[] = { "count",  "*size",	  "len",       "*_len", "length",
					     "*bytes", "bytes_*", "nr_sector", NULL };

	key.operand.in_ranges =
		(key.type.kind == VALUE_SIGNED || key.type.kind == VALUE_UNSIGNED) &&
		key.operand.kind <= OPERAND_FIELD && patterns_match_label((GStrv)sizes, key.name);
	key.name = g_strconcat(keys_find(member->keys, key.name) ? prefix : "", key.name, NULL);
	g_array_append_val(member->keys, key);
}

static void add_plain(struct member *member, char *name, enum operand_kind kind, bool at_end)
{
	keys_add(member, (struct key){ name, { kind, 8, .at_end = at_end }, { VALUE_UNSIGNED, 8 } },
		 "");
}

void keys_add_common(struct member *member)
{
	if (member->mechanism < MECHANISM_EVENTS)
		add_plain(member, "function", OPERAND_FUNCTION, false);
	add_plain(member, "comm", OPERAND_COMM, false);
	add_plain(member, "pid", OPERAND_PID, false);
	add_plain(member, "tid", OPERAND_TID, false);
	add_plain(member, "cgroup", OPERAND_CGROUP, false);
	add_plain(member, "cpu", OPERAND_CPU, member->mechanism == MECHANISM_RUNQUEUE);
	if (member->mechanism < MECHANISM_UPROBE)
		add_plain(member, "caller", OPERAND_CALLER, false);
}

void keys_add_result(struct member *member, struct key result)
{
	result.operand.at_end = true;
	result.name = "retval";
	keys_add(member, result, "end.");
	result.operand.meaning = MEANS_ERRNO;
	result.name = "errno";
	keys_add(member, result, "end.");
}

/* Without a prototype the registers are all that there is. A clone's may hold anything. */
static void add_function_keys(struct member *member)
{
	const struct prototype *prototype = member->prototype;
	struct parameter result = { .type = { VALUE_UNKNOWN, 8 } };
	struct key key;

	keys_add_common(member);
	if (prototype)
		result.type = prototype->result;
	key = key_of_parameter(&result, 0);
	key.operand.kind = OPERAND_RESULT;
	if (result.type.kind != VALUE_VOID && (prototype || member->mechanism == MECHANISM_UPROBE))
		keys_add_result(member, key);
	for (unsigned int i = 0; prototype && i < prototype->count; i++)
		keys_add(member, key_of_parameter(&prototype->parameters[i], i), "arg.");
	for (unsigned int i = 0; member->mechanism == MECHANISM_UPROBE && i < WATCH_ARGUMENTS;
	     i++) {
		g_autofree char *name = g_strdup_printf("arg%u", i + 1);

		keys_add(member,
			 key_of_parameter(&(struct parameter){ name, { VALUE_UNSIGNED, 8 } }, i),
			 "");
	}
}

static bool parse_name(const struct key *key, const char *text, uint64_t *value)
{
	GHashTableIter enumerators;
	void *number, *name;

	for (*value = 0;
	     key->operand.meaning == MEANS_SYSCALL && *value < G_N_ELEMENTS(syscall_names);
	     ++*value)
		if (g_strcmp0(syscall_name(*value), text) == 0)
			return true;
	if (!key->type.names)
		return false;
	g_hash_table_iter_init(&enumerators, key->type.names);
	while (g_hash_table_iter_next(&enumerators, &number, &name)) {
		*value = GPOINTER_TO_INT(number);
		if (strcmp(name, text) == 0)
			return true;
	}
	return false;
}

static bool parse_value(const struct key *key, const char *text, uint64_t *value, GError **error)
{
	if (!parse_name(key, text, value) && !condition_parse_number(text, value, error))
		return false;
	if (key->operand.meaning == MEANS_ERRNO && (int64_t)*value > 0)
		*value = -*value;
	return true;
}

/* Each comparison becomes a range, or the opposite of one. */
static bool compile_number(const struct key *key, const struct condition *condition,
			   struct test *test, GError **error)
{
	uint64_t least = key->operand.is_signed ? (uint64_t)INT64_MIN : 0, value, last;

	if (!parse_value(key, condition->value, &value, error) ||
	    !parse_value(key, condition->last ?: condition->value, &last, error))
		return false;
	if (last - least < value - least)
		return fail(error, ERROR_USAGE, _("the range %s..%s is empty"), condition->value,
			    condition->last);
	test->form = condition->comparison == COMPARE_MASK ? TEST_MASK : TEST_RANGE;
	test->words[0] = condition->comparison == COMPARE_AT_MOST ? least : value;
	test->words[1] = condition->comparison == COMPARE_AT_LEAST ? least - 1 : last;
	return true;
}

static bool compile_caller(struct kernel *kernel, const char *name, struct test *test,
			   GError **error)
{
	g_autoptr(symbols_t) symbols = kernel_symbols(kernel, error);
	const struct symbol *found = NULL;

	if (!symbols || !symbols_need_addresses(symbols, error))
		return false;
	for (unsigned int i = 0; i < symbols->all->len; i++) {
		const struct symbol *symbol = &g_array_index(symbols->all, struct symbol, i);

		if (!pattern_matches(name, symbol->name, symbol->module))
			continue;
		found = symbol;
		if (strcmp(name, symbol->name) == 0)
			break;
	}
	if (!found)
		return fail(error, ERROR_FAILED, _("the kernel has no function '%s'"), name);
	test->words[0] = found->address;
	test->words[1] = found->address + symbols_size(symbols, found) - 1;
	return true;
}

static bool compile(struct plan *plan, const struct key *key, const struct condition *condition,
		    struct test *test, GError **error)
{
	enum operand_kind kind = key->operand.kind;

	*test = (struct test){ key->operand, TEST_RANGE, condition->negated };
	if (kind <= OPERAND_FIELD || kind == OPERAND_PID || kind == OPERAND_TID ||
	    kind == OPERAND_CPU)
		return compile_number(key, condition, test, error);
	if (condition->comparison != COMPARE_EQUAL)
		return fail(error, ERROR_USAGE, _("%s can only be tested with == and !="),
			    key->name);
	if (kind == OPERAND_CALLER)
		return compile_caller(plan->kernel, condition->text, test, error);
	if (kind == OPERAND_CGROUP) {
		test->words[0] = test->words[1] = tasks_cgroup_id(condition->text, error);
		return test->words[0];
	}
	test->form = TEST_TEXT;
	g_strlcpy((char *)test->words, condition->text, KEY_TEXT_SIZE);
	return true;
}

static bool check_known(const struct plan *plan, const char *name, GError **error)
{
	g_autoptr(GString) known = g_string_new(NULL);
	const GArray *keys = NULL;

	for (unsigned int i = plan->members->len; i--;) {
		keys = ((struct member *)plan->members->pdata[i])->keys;
		if (keys_find(keys, name))
			return true;
	}
	for (unsigned int i = 0; keys && i < keys->len; i++)
		g_string_append_printf(known, "%s%s", i ? ", " : "",
				       g_array_index(keys, struct key, i).name);
	return !keys || fail(error, ERROR_FAILED, _("%s has no key '%s'; it has %s"), plan->name,
			     name, known->str);
}

static bool apply_condition(struct plan *plan, const char *text, unsigned int *tests,
			    GError **error)
{
	g_autoptr(condition_t) condition = condition_parse(text, error);
	bool on_function = condition && strcmp(condition->key, "function") == 0 && !plan->pair;

	if (!condition || !check_known(plan, condition->key, error))
		return false;
	if (!on_function && ++*tests > WATCH_TESTS)
		return fail(error, ERROR_USAGE, _("at most %d tests can be made at once"),
			    WATCH_TESTS);
	for (unsigned int i = plan->members->len; i--;) {
		struct member *member = plan->members->pdata[i];
		const struct key *key = keys_find(member->keys, condition->key);
		bool stays = key;

		if (on_function)
			stays = pattern_matches(condition->text, member->name, member->module) !=
				condition->negated;
		else if (!key)
			plan_skip(plan, member->label, _("it lacks a key of --where"));
		else if (!compile(plan, key, condition, &member->site.tests[*tests - 1], error))
			return false;
		if (!stays)
			g_ptr_array_remove_index(plan->members, i);
	}
	return true;
}

/* A kept call shows the first numbers that its beginning has. */
static void choose_kept(struct member *member)
{
	unsigned int count = 0;

	member->result = keys_find(member->keys, "retval");
	if (member->result)
		member->site.result = member->result->operand;
	for (unsigned int i = 0; i < member->keys->len && count < WATCH_ARGUMENTS; i++) {
		const struct key *key = &g_array_index(member->keys, struct key, i);

		if (key->operand.at_end || key->operand.kind > OPERAND_FIELD)
			continue;
		member->arguments[count] = key;
		member->site.arguments[count++] = key->operand;
	}
}

bool keys_resolve(struct plan *plan, GError **error)
{
	unsigned int tests = 0;

	for (unsigned int i = 0; !plan->pair && i < plan->members->len; i++)
		add_function_keys(plan->members->pdata[i]);
	for (char **text = plan->spec->where; text && *text; text++)
		if (!apply_condition(plan, *text, &tests, error))
			return false;
	if (plan->by && !check_known(plan, plan->by, error))
		return false;
	for (unsigned int i = 0; i < plan->members->len; i++) {
		struct member *member = plan->members->pdata[i];

		/* The calls of a member that lacks the key go to "other". */
		member->by = plan->by ? keys_find(member->keys, plan->by) : NULL;
		if (member->by)
			member->site.by = member->by->operand;
		if (spec_keeps_calls(plan->spec))
			choose_kept(member);
	}
	return true;
}
