/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/value.h"

#include <inttypes.h>
#include <string.h>

#define MAX_ERRNO 4095
#define FIRST_PRIVATE_ERRNO 512
#define LARGEST_DECIMAL 0xffffff /* larger unsigned values are mostly masks and addresses */

const struct value_type value_unknown = { .kind = VALUE_UNKNOWN, .size = sizeof(uint64_t) };

static void type_clear(struct value_type *type)
{
	g_free(type->pointee);
	g_clear_pointer(&type->names, g_hash_table_unref);
}

void prototype_free(struct prototype *prototype)
{
	if (!prototype)
		return;
	type_clear(&prototype->result);
	for (unsigned int i = 0; i < prototype->count; i++) {
		g_free(prototype->parameters[i].name);
		type_clear(&prototype->parameters[i].type);
	}
	g_free(prototype);
}

/* Cuts a register to the type's size, and extends its sign. */
static uint64_t narrow(const struct value_type *type, uint64_t raw)
{
	unsigned int spare = type->size && type->size < 8 ? 64 - 8 * type->size : 0;

	if (type->kind == VALUE_SIGNED || type->kind == VALUE_ENUM)
		return (int64_t)(raw << spare) >> spare;
	return raw << spare >> spare;
}

int value_errno(const struct value_type *type, uint64_t raw)
{
	int64_t value = narrow(type, raw);

	if (type->kind == VALUE_VOID || type->kind == VALUE_ENUM)
		return 0;
	/* An int leaves the upper half of its register zero. */
	if (type->kind == VALUE_UNKNOWN && raw <= UINT32_MAX)
		value = (int32_t)raw;
	return value < 0 && value >= -MAX_ERRNO ? value : 0;
}

const char *value_errno_name(int code)
{
	/* From the kernel's include/linux/errno.h; these never reach user space. */
	static const char *const private[] = {
		"ERESTARTSYS",
		"ERESTARTNOINTR",
		"ERESTARTNOHAND",
		"ENOIOCTLCMD",
		"ERESTART_RESTARTBLOCK",
		"EPROBE_DEFER",
		"EOPENSTALE",
		"ENOPARAM",
		NULL,
		"EBADHANDLE",
		"ENOTSYNC",
		"EBADCOOKIE",
		"ENOTSUPP",
		"ETOOSMALL",
		"ESERVERFAULT",
		"EBADTYPE",
		"EJUKEBOX",
		"EIOCBQUEUED",
		"ERECALLCONFLICT",
		"ENOGRACE",
	};
	unsigned int index = -code - FIRST_PRIVATE_ERRNO;

	if (index < G_N_ELEMENTS(private))
		return private[index];
	return code < 0 ? strerrorname_np(-code) : NULL;
}

void value_append(GString *out, const struct value_type *type, uint64_t raw)
{
	uint64_t value = narrow(type, raw);
	const char *name;

	if (type->kind == VALUE_BOOL)
		g_string_append(out, value ? "true" : "false");
	else if (type->kind == VALUE_SIGNED || type->kind == VALUE_ENUM ||
		 (type->kind == VALUE_UNSIGNED && value <= LARGEST_DECIMAL))
		g_string_append_printf(out, "%" PRId64, (int64_t)value);
	else
		g_string_append_printf(out, "0x%" PRIx64, value);
	name = type->names ? g_hash_table_lookup(type->names, GINT_TO_POINTER((int)value)) : NULL;
	if (name)
		g_string_append_printf(out, " [%s]", name);
}

void value_append_result(GString *out, const struct value_type *type, uint64_t raw)
{
	int code = value_errno(type, raw);

	if (code && value_errno_name(code))
		g_string_append_printf(out, "%d [%s]", code, value_errno_name(code));
	else if (type->kind != VALUE_VOID)
		value_append(out, type, raw);
}

void value_append_arguments(GString *out, const struct prototype *prototype, const uint64_t *raw)
{
	for (unsigned int i = 0; i < prototype->count; i++) {
		g_string_append_printf(out, "%s%s=", i ? ", " : "", prototype->parameters[i].name);
		value_append(out, &prototype->parameters[i].type, raw[i]);
	}
}
