/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/user.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "model/pattern.h"

enum language { LANGUAGE_PLAIN, LANGUAGE_UNWINDS, LANGUAGE_GO };

struct object {
	GArray *functions; /* struct user_function; the offset of an indirect function is 0 */
	enum language language;
};

pid_t user_process(const struct spec *spec, const struct launch *launch)
{
	if (spec->pids->len || spec->tids->len)
		return g_array_index(spec->pids->len ? spec->pids : spec->tids, uint32_t, 0);
	return launch->held ? 0 : launch->pid;
}

/* Whether "libc" names /lib/libc.so.6 or /lib/libc-2.31.so. */
static bool is_called(const char *path, const char *name)
{
	const char *base = strrchr(path, '/') + 1, *rest = base + strlen(name);

	return g_str_has_prefix(base, name) && (!*rest || g_str_has_prefix(rest, ".so") ||
						(*rest == '-' && g_ascii_isdigit(rest[1])));
}

/* map_files reaches the very file that is mapped, in any container and even once it is replaced. */
static char *find_mapped(pid_t pid, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
	g_autofree char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	for (char *rest = text; rest && *rest;) {
		char *line = strsep(&rest, "\n"), *file = strchr(line, '/');
		unsigned long long start = strtoull(line, &line, 16),
				   end = strtoull(line + 1, NULL, 16);

		if (file && g_str_has_suffix(file, " (deleted)"))
			*strrchr(file, ' ') = '\0';
		if (file && (strcmp(file, name) == 0 || is_called(file, name)))
			return g_strdup_printf("/proc/%d/map_files/%llx-%llx", pid, start, end);
	}
	return NULL;
}

/* A library is looked for beside the C library that fntop itself was given. */
static char *find_installed(const char *name)
{
	g_autofree char *folder = NULL;
	g_autoptr(GDir) files = NULL;
	const char *file;
	Dl_info libc;

	if (!g_str_has_prefix(name, "lib") ||
	    !dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc))
		return g_find_program_in_path(name);
	folder = g_path_get_dirname(libc.dli_fname);
	files = g_dir_open(folder, 0, NULL);
	while (files && (file = g_dir_read_name(files))) {
		g_autofree char *path = g_build_filename(folder, file, NULL);

		/* A plain .so may be a linker script. */
		if (is_called(path, name) && strstr(file, ".so."))
			return g_steal_pointer(&path);
	}
	return g_find_program_in_path(name);
}

static char *find_file(const char *name, pid_t pid, GError **error)
{
	char *path = pid ? find_mapped(pid, name) : NULL;

	if (!path && g_file_test(name, G_FILE_TEST_IS_REGULAR))
		path = g_canonicalize_filename(name, NULL);
	if (!path && !strchr(name, '/'))
		path = find_installed(name);
	if (!path)
		error_set(
			error, ERROR_FAILED,
			_("cannot find the program or library '%s'; give its path, or the process with -p"),
			name);
	return path;
}

static uint64_t file_offset(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr section;

	if (GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ||
	    !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section))
		return 0;
	return symbol->st_value - section.sh_addr + section.sh_offset;
}

static void read_symbols(struct object *object, Elf *elf, Elf_Data *data, const GElf_Shdr *header)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header->sh_link, symbol.st_name) ?: "";
		int type = GELF_ST_TYPE(symbol.st_info);
		struct user_function function;

		if (g_str_has_prefix(name, "__gxx_personality") ||
		    strstr(name, "rust_eh_personality"))
			object->language = MAX(object->language, LANGUAGE_UNWINDS);
		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF)
			continue;
		if (g_str_has_prefix(name, "_Z"))
			object->language = MAX(object->language, LANGUAGE_UNWINDS);
		function = (struct user_function){ g_strndup(name, strcspn(name, "@")),
						   file_offset(elf, &symbol) };
		g_array_append_val(object->functions, function);
	}
}

static void read_sections(struct object *object, Elf *elf)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header) ?
					   elf_strptr(elf, names, header.sh_name) :
					   NULL;
		Elf_Data *data = name ? elf_getdata(section, NULL) : NULL;

		if (!data || !data->d_buf)
			continue;
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
			read_symbols(object, elf, data, &header);
		if (g_str_has_prefix(name, ".go.") || g_str_has_suffix(name, ".gopclntab") ||
		    g_str_has_prefix(name, ".note.go."))
			object->language = LANGUAGE_GO;
		if (strcmp(name, ".comment") == 0 && memmem(data->d_buf, data->d_size, "rustc", 5))
			object->language = MAX(object->language, LANGUAGE_UNWINDS);
	}
}

static void function_clear(void *data)
{
	g_free(((struct user_function *)data)->name);
}

static GArray *functions_new(void)
{
	GArray *functions = g_array_new(false, false, sizeof(struct user_function));

	g_array_set_clear_func(functions, function_clear);
	return functions;
}

/* On success the caller frees `functions`. */
static bool read_object(struct object *object, const char *path, GError **error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf;

	if (fd < 0)
		return fail(error, ERROR_FAILED, _("cannot read %s: %s"), path, g_strerror(errno));
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (gelf_getclass(elf) == ELFCLASS64) {
		object->functions = functions_new();
		read_sections(object, elf);
	}
	elf_end(elf);
	close(fd);
	return object->functions ||
	       fail(error, ERROR_FAILED, _("%s is not a 64-bit program or library"), path);
}

/* A return probe replaces the return address, which these do not have, or read, or use twice. */
static const char *denial(const struct user_function *function)
{
	static const char *const globs[] = {
		"_start",	 "*setjmp",	"*longjmp*",   "*vfork",       "*clone",
		"*clone3",	 "*getcontext", "*setcontext", "*swapcontext", "__start_context",
		"__restore_rt",	 "dlopen",	"dlmopen",     "dlsym",	       "dlvsym",
		"_dl_runtime_*", "_Unwind_*",	"*mcount",     "__fentry__",   NULL,
	};

	if (!function->offset)
		return _(
			"it is chosen at run time among several versions (IFUNC); name one of those");
	if (strstr(function->name, ".cold") || patterns_match_label((GStrv)globs, function->name))
		return _("a return probe would break it");
	return NULL;
}

static bool select_functions(struct user_match *match, const GArray *all, const char *glob,
			     const char *file, GError **error)
{
	g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
	struct nearest *nearest = nearest_new(glob);
	g_autofree char *hint = NULL;

	for (unsigned int i = 0; i < all->len; i++) {
		struct user_function function = g_array_index(all, struct user_function, i);
		g_autofree char *excuse = NULL;

		nearest_offer(nearest, function.name);
		if (!pattern_matches(glob, function.name, NULL) ||
		    (pattern_is_glob(glob) && function_is_piece(function.name)))
			continue;
		if (denial(&function)) {
			excuse = g_strconcat(function.name, ": ", denial(&function), NULL);
			list_add(&match->skipped, excuse);
		} else if (g_hash_table_add(offsets, GSIZE_TO_POINTER(function.offset))) {
			function.name = g_strdup(function.name);
			g_array_append_val(match->functions, function);
		}
	}
	hint = nearest_finish(nearest);
	if (match->functions->len)
		return true;
	if (match->skipped)
		return fail(error, ERROR_FAILED, _("cannot probe %s"), match->skipped[0]);
	return fail(
		error, ERROR_FAILED,
		_("no function of %s matches '%s'. It may be inlined, or its symbol stripped.%s"),
		file, glob, hint);
}

static bool check_language(enum language language, const char *file, bool unsafe, GError **error)
{
	if (language == LANGUAGE_GO)
		return fail(
			error, ERROR_FAILED,
			_("%s is a Go program: Go moves its stacks, and a return probe would crash it"),
			file);
	return language == LANGUAGE_PLAIN || unsafe ||
	       fail(error, ERROR_FAILED,
		    _("%s holds C++ or Rust, and aborts if an exception or a panic unwinds through a return probe; add --unsafe if none can"),
		    file);
}

struct user_match *user_find(const char *pattern, pid_t pid, bool unsafe, GError **error)
{
	const char *colon = strrchr(pattern, ':');
	g_autofree char *file = g_strndup(pattern, colon - pattern);
	g_autoptr(user_match_t) match = g_new0(struct user_match, 1);
	g_autoptr(GArray) all = NULL;
	struct object object = { 0 };

	match->functions = functions_new();
	match->path = find_file(file, pid, error);
	if (!match->path || !read_object(&object, match->path, error))
		return NULL;
	all = object.functions;
	if (!check_language(object.language, file, unsafe, error) ||
	    !select_functions(match, all, colon + 1, file, error))
		return NULL;
	return g_steal_pointer(&match);
}

void user_match_free(struct user_match *match)
{
	if (!match)
		return;
	g_free(match->path);
	g_array_unref(match->functions);
	g_strfreev(match->skipped);
	g_free(match);
}

static void list_file(GStrvBuilder *names, const char *file, pid_t pid)
{
	g_autofree char *path = find_file(file, pid, NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	struct object object = { 0 };

	if (!path || !read_object(&object, path, NULL))
		return;
	for (unsigned int i = 0; i < object.functions->len; i++) {
		const struct user_function *function =
			&g_array_index(object.functions, struct user_function, i);
		g_autofree char *name = g_strconcat(file, ":", function->name, NULL);

		if (function->offset && g_hash_table_add(seen, function->name))
			g_strv_builder_add(names, name);
	}
	g_array_unref(object.functions);
}

GStrv user_list(pid_t pid)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
	g_autofree char *program = g_file_read_link(link, NULL);

	if (program)
		list_file(names, strrchr(program, '/') + 1, pid);
	list_file(names, "libc", pid);
	return g_strv_builder_end(names);
}
