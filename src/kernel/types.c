/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/types.h"

#include <bpf/btf.h>
#include <errno.h>
#include <string.h>

#define BTF_FOLDER "/sys/kernel/btf/"
#define TRAMPOLINE_REGISTERS 6 /* what every kernel's trampoline can pass on */

/* The BTF of the kernel or of one module. */
struct unit {
	struct btf *btf; /* NULL for a module that has none */
	GHashTable *functions; /* a name to its id */
};

struct types {
	GMutex lock;
	struct unit *vmlinux;
	GHashTable *modules; /* a name to its struct unit */
};

/* A function's FUNC_PROTO, which lives as long as the types do. */
struct signature {
	const struct btf *btf;
	const struct btf_type *type;
	uint32_t id; /* of the FUNC */
};

static struct unit *unit_load(const char *name, struct btf *base)
{
	g_autofree char *path = g_strconcat(BTF_FOLDER, name, NULL);
	struct unit *unit = g_new0(struct unit, 1);

	unit->btf = btf__parse_raw_split(path, base);
	unit->functions = g_hash_table_new(g_str_hash, g_str_equal);
	for (uint32_t id = base ? btf__type_cnt(base) : 1;
	     unit->btf && id < btf__type_cnt(unit->btf); id++) {
		const struct btf_type *type = btf__type_by_id(unit->btf, id);

		if (btf_is_func(type))
			g_hash_table_insert(unit->functions,
					    (char *)btf__name_by_offset(unit->btf, type->name_off),
					    GUINT_TO_POINTER(id));
	}
	return unit;
}

static void unit_free(void *data)
{
	struct unit *unit = data;

	g_hash_table_unref(unit->functions);
	btf__free(unit->btf);
	g_free(unit);
}

struct types *types_load(GError **error)
{
	g_autoptr(types_t) types = g_atomic_rc_box_new0(struct types);

	g_mutex_init(&types->lock);
	types->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unit_free);
	types->vmlinux = unit_load("vmlinux", NULL);
	if (!types->vmlinux->btf)
		return fail_null(
			error, ERROR_UNSUPPORTED,
			_("BPF needs the kernel's BTF, and %s cannot be read; use --engine ftrace, or a kernel built with CONFIG_DEBUG_INFO_BTF"),
			BTF_FOLDER "vmlinux");
	return g_steal_pointer(&types);
}

struct types *types_ref(struct types *types)
{
	return g_atomic_rc_box_acquire(types);
}

static void types_clear(void *data)
{
	struct types *types = data;

	g_hash_table_unref(types->modules);
	unit_free(types->vmlinux);
	g_mutex_clear(&types->lock);
}

void types_unref(struct types *types)
{
	if (types)
		g_atomic_rc_box_release_full(types, types_clear);
}

static const struct unit *unit_of(struct types *types, const char *module)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&types->lock);
	struct unit *unit;

	if (!module)
		return types->vmlinux;
	unit = g_hash_table_lookup(types->modules, module);
	if (!unit) {
		unit = unit_load(module, types->vmlinux->btf);
		g_hash_table_insert(types->modules, g_strdup(module), unit);
	}
	return unit;
}

static bool find(struct types *types, const char *name, const char *module, struct signature *found)
{
	const struct unit *unit = unit_of(types, module);

	found->id = GPOINTER_TO_UINT(g_hash_table_lookup(unit->functions, name));
	if (!found->id)
		return false;
	found->btf = unit->btf;
	found->type = btf__type_by_id(unit->btf, btf__type_by_id(unit->btf, found->id)->type);
	return true;
}

static const struct btf_type *resolve(const struct btf *btf, uint32_t id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	while (btf_is_mod(type) || btf_is_typedef(type))
		type = btf__type_by_id(btf, type->type);
	return type;
}

/* A readable name rather than a declaration: a pointer to a function is just "fn *". */
static void append_type(GString *out, const struct btf *btf, uint32_t id, bool qualified)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	if (btf_is_mod(type)) {
		if (qualified && btf_is_const(type) &&
		    !btf_is_ptr(btf__type_by_id(btf, type->type)))
			g_string_append(out, "const ");
		append_type(out, btf, type->type, qualified);
	} else if (btf_is_ptr(type) || btf_is_array(type)) {
		append_type(out, btf, btf_is_ptr(type) ? type->type : btf_array(type)->type,
			    qualified);
		g_string_append(out, out->str[out->len - 1] == '*' ? "*" : " *");
	} else if (btf_is_void(type) || btf_is_func_proto(type)) {
		g_string_append(out, btf_is_void(type) ? "void" : "fn");
	} else {
		if (btf_is_composite(type) || btf_is_fwd(type))
			g_string_append(out, btf_is_union(type) ? "union " : "struct ");
		if (btf_is_any_enum(type))
			g_string_append(out, "enum ");
		g_string_append(out, btf__name_by_offset(btf, type->name_off));
	}
}

char *types_declaration(struct types *types, const char *name, const char *module)
{
	struct signature found;
	GString *out;

	if (!find(types, name, module, &found))
		return NULL;
	out = g_string_sized_new(128);
	append_type(out, found.btf, found.type->type, true);
	g_string_append(out, " (");
	for (unsigned int i = 0; i < btf_vlen(found.type); i++) {
		const struct btf_param *parameter = &btf_params(found.type)[i];

		g_string_append(out, i ? ", " : "");
		if (!parameter->type) {
			g_string_append(out, "...");
			break;
		}
		append_type(out, found.btf, parameter->type, true);
		if (out->str[out->len - 1] != '*')
			g_string_append_c(out, ' ');
		g_string_append(out, btf__name_by_offset(found.btf, parameter->name_off));
	}
	g_string_append(out, btf_vlen(found.type) ? ")" : "void)");
	return g_string_free(out, false);
}

static GHashTable *enum_names(const struct btf *btf, const struct btf_type *type)
{
	GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	/* Backwards, so that the first name of a value wins. */
	for (int i = btf_vlen(type) - 1; i >= 0; i--)
		g_hash_table_insert(names, GINT_TO_POINTER(btf_enum(type)[i].val),
				    g_strdup(btf__name_by_offset(btf, btf_enum(type)[i].name_off)));
	return names;
}

/* Returns false for a type that does not travel in one integer register. */
static bool describe(const struct btf *btf, uint32_t id, struct value_type *value)
{
	const struct btf_type *type = resolve(btf, id);
	GString *pointee;

	if (btf_is_void(type)) {
		value->kind = VALUE_VOID;
		return false;
	}
	if (btf_is_ptr(type)) {
		pointee = g_string_new(NULL);
		append_type(pointee, btf, type->type, false);
		*value = (struct value_type){ VALUE_POINTER, 8, g_string_free(pointee, false) };
		return true;
	}
	if (type->size > 8)
		return false;
	value->size = type->size;
	if (btf_is_enum(type)) {
		value->kind = VALUE_ENUM;
		value->names = enum_names(btf, type);
	} else if (btf_is_int(type) && btf_int_encoding(type) & BTF_INT_BOOL) {
		value->kind = VALUE_BOOL;
	} else if (btf_is_int(type)) {
		value->kind =
			btf_int_encoding(type) & BTF_INT_SIGNED ? VALUE_SIGNED : VALUE_UNSIGNED;
	} else {
		value->kind = VALUE_UNSIGNED;
	}
	return true;
}

static struct prototype *prototype_of(const struct signature *found, unsigned int first)
{
	struct prototype *prototype = g_new0(struct prototype, 1);

	/* A large result is written through a hidden first argument, which shifts the others. */
	if (!describe(found->btf, found->type->type, &prototype->result) &&
	    prototype->result.kind != VALUE_VOID)
		return prototype;
	for (unsigned int i = first;
	     i < btf_vlen(found->type) && prototype->count < PROTOTYPE_MAX_PARAMETERS; i++) {
		const struct btf_param *from = &btf_params(found->type)[i];
		struct parameter *to = &prototype->parameters[prototype->count];

		if (!describe(found->btf, from->type, &to->type))
			break;
		to->name = g_strdup(btf__name_by_offset(found->btf, from->name_off));
		prototype->count++;
	}
	return prototype;
}

struct prototype *types_prototype(struct types *types, const char *name, const char *module)
{
	struct signature found;

	return find(types, name, module, &found) ? prototype_of(&found, 0) : NULL;
}

/* A tracepoint's iterator takes its arguments, by name, after one pointer of its own. */
struct prototype *types_tracepoint(struct types *types, const char *name)
{
	g_autofree char *iterator = g_strconcat("__traceiter_", name, NULL);
	struct signature found;

	return find(types, iterator, NULL, &found) ? prototype_of(&found, 1) : NULL;
}

/* UINT_MAX for arguments that a trampoline cannot describe. */
static unsigned int count_registers(const struct signature *found)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < btf_vlen(found->type); i++) {
		uint32_t id = btf_params(found->type)[i].type;
		int64_t size = btf__resolve_size(found->btf, id);

		if (size <= 0 || size > 16 || btf_is_union(resolve(found->btf, id)))
			return UINT_MAX;
		count += (size + 7) / 8;
	}
	return count;
}

uint32_t types_trampoline_id(struct types *types, const char *name, const char *module)
{
	struct signature found;

	if (!find(types, name, module, &found) || count_registers(&found) > TRAMPOLINE_REGISTERS ||
	    btf_is_composite(resolve(found.btf, found.type->type)) ||
	    btf__resolve_size(found.btf, found.type->type) > 8)
		return 0;
	return found.id;
}

int types_enumerator(struct types *types, const char *enumeration, const char *name)
{
	const struct btf *btf = types->vmlinux->btf;
	int id = btf__find_by_name_kind(btf, enumeration, BTF_KIND_ENUM);
	const struct btf_type *type = btf__type_by_id(btf, MAX(id, 0));

	for (unsigned int i = 0; i < btf_vlen(type); i++)
		if (strcmp(btf__name_by_offset(btf, btf_enum(type)[i].name_off), name) == 0)
			return btf_enum(type)[i].val;
	return -1;
}

bool types_has_member(struct types *types, const char *structure, const char *member)
{
	const struct btf *btf = types->vmlinux->btf;
	int id = btf__find_by_name_kind(btf, structure, BTF_KIND_STRUCT);
	const struct btf_type *type = btf__type_by_id(btf, MAX(id, 0));

	for (unsigned int i = 0; i < btf_vlen(type); i++)
		if (strcmp(btf__name_by_offset(btf, btf_members(type)[i].name_off), member) == 0)
			return true;
	return false;
}
