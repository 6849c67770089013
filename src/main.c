/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <bpf/libbpf.h>
#include <event-parse.h>
#include <locale.h>
#include <malloc.h>
#include <tracefs.h>
#include <unistd.h>

#include "batch.h"
#include "doctor.h"
#include "kernel/guardian.h"
#include "kernel/identity.h"
#include "screens.h"

static bool measure(struct invocation *invocation, GError **error)
{
	struct spec *spec = invocation->spec;

	/* Reading one file and writing another is a conversion, which needs no screens. */
	spec->stdio |= !isatty(STDOUT_FILENO) ||
		       (spec->output && (spec->inputs || strcmp(spec->output, "-") == 0));
	if (!spec->stdio || !spec->chatty) {
		libbpf_set_print(NULL);
		tracefs_set_loglevel(TEP_LOG_NONE);
		tep_set_loglevel(TEP_LOG_NONE);
	}
	if (spec->inputs && !privilege_drop(error))
		return false;
	if (!spec->stdio)
		return screens_run(invocation, error);

	if (invocation->task == TASK_PICK && !spec->inputs)
		return fail(
			error, ERROR_USAGE,
			_("the picker needs a terminal; for text use latency, profile or trace (see --help)"));
	if (invocation->task == TASK_LATENCY && !spec->functions && !spec->pairs && !spec->inputs)
		return fail(error, ERROR_USAGE,
			    _("name a function with -T, or two events with -e"));
	/* The text adds the watches up. */
	spec->disjoint = invocation->task == TASK_LATENCY;
	return batch_measure(invocation, error);
}

static bool run(struct invocation *invocation, GError **error)
{
	switch (invocation->task) {
	case TASK_DIFF:
		return privilege_drop(error) && batch_diff(invocation->spec, error);
	case TASK_DOCTOR:
		return doctor_run(error);
	case TASK_LIST:
		return batch_list(invocation->spec, error);
	default:
		return measure(invocation, error);
	}
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	struct invocation invocation;
	bool done;

	if (argc && strcmp(argv[0], GUARDIAN_NAME) == 0)
		return guardian_main();
	setlocale(LC_ALL, "");
	setlocale(LC_NUMERIC, "C");
	bindtextdomain(PACKAGE, LOCALEDIR);
	textdomain(PACKAGE);
	/* Keeps the large tables that are read and dropped out of the heap, where they would stay. */
	mallopt(M_MMAP_THRESHOLD, 1 << 20);

	done = cli_parse(argc, argv, &invocation, &error) && run(&invocation, &error);
	spec_free(invocation.spec);
	if (done)
		return 0;
	batch_say("%s", error->message);
	return g_error_matches(error, FNTOP_ERROR, ERROR_USAGE) ? 2 : 1;
}
