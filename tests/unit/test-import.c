/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of traces, in each form that is printed and as people pass it on. */
#include "collect/files.h"
#include "decode/text_reader.h"
#include "export/export.h"
#include "model/columns.h"
#include "tests/unit/samples.h"

/* Every form holds one call of `outer` that takes 12.5 us, around one of `leaf` that takes 0.25. */
#define PROFILE "leaf 1 250 250, outer 1 12500 12250"

static const char plain[] = "# tracer: function_graph\n"
			    "#\n"
			    "# CPU  DURATION                  FUNCTION CALLS\n"
			    "# |     |   |                     |   |   |   |\n"
			    " 1)               |  outer() {\n"
			    " 1)   0.250 us    |    leaf();\n"
			    " 1) + 12.500 us   |  }\n";

static const char *const forms[] = {
	plain,
	"              |  outer() {\n"
	"  0.250 us    |    leaf();\n"
	"+ 12.500 us   |  }\n",

	"   32.221349 |   0)  a b-1-188    |  ...1. |               |  outer() {\n"
	"   32.221350 |   0)  a b-1-188    |  dNh3. |   0.250 us    |    leaf();\n"
	"   32.221362 |   0)  a b-1-188    |  ...1. | + 12.500 us   |  } /* outer */\n"
	" (Overruns: 0)\n",

	" 0)  d..1              |  outer() {\n"
	" 0)  d..1  0.250 us    |    leaf();\n"
	" 0)  d..1+ 12.500 us   |  }\n",

	"        0 us |   0)  bash-1507    |  d... |               |  outer() {\n"
	"        1 us |   0)  bash-1507    |  d... |   0.250 us    |    leaf();\n"
	"       13 us |   0)  bash-1507    |  d... |   12.500 us   |  }\n",

	"Tracing \"outer\"... Ctrl-C to end.\n"
	" 0)               |  outer(a=0x1, b=3 [X]) { /* <-caller+0x6e/0xe0 */\n"
	" 0)   0.250 us    |    leaf(c=1); /* <-outer+0x1/0x2 ret=-2 */\n"
	" 0)               |    /* a comment with f(); and } in it */\n"
	" 0) + 12.500 us   |  } /* outer = 0x0 */\n"
	"^C\nEnding tracing...\n",

	"version = 6\nCPU 0 is empty\ncpus=2\n"
	"  kworker/u2:2-35    [001]    38.931652: funcgraph_entry:                   |  outer() {\n"
	"  kworker/u2:2-35    [001]    38.931653: funcgraph_entry:        0.250 us   |    leaf();\n"
	"  kworker/u2:2-35    [001]    38.931654: irq_handler_entry:    irq=4 name=ttyS0\n"
	"  kworker/u2:2-35    [001]    38.931665: funcgraph_exit:       + 12.500 us  |  }\n",

	"one: sh-9     1...1.     3.762402: funcgraph_entry:                   |  outer() { (0)\n"
	"one: sh-9     1d.h1.     3.762403: (+1) funcgraph_entry:   0.250 us   |    leaf(); (1)\n"
	"one: sh-9     1.....     3.762415: funcgraph_exit:       + 12.500 us  |  } (0)\n",

	"sh-9 [001]-0x0   3.762402: funcgraph_entry:       func=outer (0xffff) depth=0\n"
	"sh-9 [001] ..... 3.762403: funcgraph_entry:       func=leaf depth=1\n"
	"sh-9 [001] ..... 3.762403: funcgraph_exit: func=leaf depth=1 calltime=1000 rettime=10fa\n"
	"sh-9 [001] ..... 3.762415: funcgraph_exit: func=outer calltime=0x1000 rettime=0x40d4 depth=0\n",

	"sh-9 [001] 3.762402: funcgraph_entry:      --> outer (0)\n"
	"sh-9 [001] 3.762403: funcgraph_entry:      --> leaf (1)\n"
	"sh-9 [001] 3.762403: funcgraph_exit:       <-- leaf (1) (start: 1000  end: 10fa) over: 1\n"
	"sh-9 [001] 3.762415: funcgraph_exit:       <-- outer (0) (start: 1000  end: 40d4) over: 0\n",

	/* Begun in mid-call. */
	" 1)   0.250 us    |      leaf();\n"
	" 1) + 12.500 us   |    } /* outer */\n",

	/* Moved to another CPU, where its first line has no banner. */
	" 0)               |  outer() {\n"
	" 0)   0.250 us    |    leaf();\n"
	" ------------------------------------------\n"
	" 0)   sleep-20    =>    <idle>-0   \n"
	" ------------------------------------------\n\n"
	" 1) + 12.500 us   |  }\n"
	" 1)   sleep-20    =>    <idle>-0   \n"
	" ------------------------------------------\n",

	/* The same, to a CPU that never has a banner. */
	" 0)               |  outer() {\n"
	" 0)   0.250 us    |    leaf();\n"
	" 0)   sleep-20    =>    other-21  \n"
	" 1) + 12.500 us   |  }\n",

	/* The same with no banner at all, and back again. */
	" 0)               |  outer() {\n"
	" 1)   0.250 us    |    leaf();\n"
	" 0) + 12.500 us   |  }\n",

	/* Quoted in mail, dumped to the console, through a web page, with tabs or colours. */
	" 1)               |  \033[31mouter\033[m\033[K() {\n 1)   0.250 us    |    leaf();\n"
	" 1) + 12.500 us   |  }\n",
	"> >  1)               |  outer() {\n> >  1)   0.250 us    |    leaf();\n"
	"> >  1) + 12.500 us   |  }\n",
	"[  5.1]  1)               |  outer() {\n[  5.2]  1)   0.250 us    |    leaf();\n"
	"[  5.3]  1) + 12.500 us   |  }\n",
	"1) | outer() {\n1) 0.250 us | leaf();\n1) + 12.500 us | }",
	"1)\u00a0|\u00a0 outer() {\n1) 0.250 us |\u00a0 \u00a0 leaf();\n1) + 12.500 us | \u00a0}\n",
	" 1)\t\t  |  outer() {\n 1)   0.250 us\t  |\tleaf();\n 1) + 12.500 us\t  |  }\n",
};

static struct snapshot *import(const char *text, gssize length, const char *options, GError **error)
{
	g_autofree char *path = sample_file("trace", text, length);
	g_auto(GStrv) words = g_strsplit_set(options, " =", -1);
	g_autoptr(spec_t) spec = spec_new();

	for (GStrv word = words; *word; word += 2)
		g_assert_true(spec_set(spec, setting_find(word[0]), word[1], NULL));
	return files_read(spec, path, NULL, NULL, error);
}

/* "NAME COUNT TOTAL SELF, ..." */
static char *profile_of(const struct graph *graph)
{
	g_autoptr(GPtrArray) rows = columns_sort(graph, column_find("name", NULL));
	GString *out = g_string_new(NULL);

	for (unsigned int i = 0; i < rows->len; i++) {
		const struct graph_function *row = rows->pdata[i];

		g_string_append_printf(out, "%s%s %lu %lu %lu", i ? ", " : "", row->name,
				       row->tally.count, row->tally.total, row->tally.self);
	}
	return g_string_free(out, FALSE);
}

static struct health assert_profile(const char *text, gssize length, const char *options,
				    const char *expected)
{
	GError *error = NULL;
	g_autoptr(snapshot_t) snapshot = import(text, length, options, &error);
	g_autofree char *profile = NULL;

	g_assert_no_error(error);
	profile = profile_of(snapshot->graph);
	g_assert_cmpstr(profile, ==, expected);
	return snapshot->graph->health;
}

static void test_forms(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		g_auto(GStrv) lines = g_strsplit(forms[i], "\n", -1);
		g_autofree char *windows = g_strjoinv("\r\n", lines);
		g_autofree char *marked = g_strconcat("\ufeff", windows, NULL);
		gsize length;
		g_autofree char *wide = g_convert(marked, -1, i % 2 ? "UTF-16LE" : "UTF-16BE",
						  "UTF-8", NULL, &length, NULL);
		struct health health;

		g_test_message("form %zu", i);
		health = assert_profile(forms[i], -1, "", PROFILE);
		g_assert_cmpuint(health.unreadable + health.unmatched + health.in_flight, ==, 0);
		g_assert_cmpuint(assert_profile(marked, -1, "", PROFILE).unreadable, ==, 0);
		assert_profile(wide, (gssize)length, "", PROFILE);
		assert_profile(g_strdelimit(windows, "\n", '\r'), -1, "", PROFILE);
	}
}

static void test_pasted(void)
{
	g_autofree char *endless = g_strnfill(3 * TEXT_MAX_LINE, 'x');
	g_autofree char *text = g_strconcat("I ran this:\nvoid f() {\n  g();\n}\n", plain, endless,
					    "\n1) Why?\n", NULL);

	g_assert_cmpuint(assert_profile(text, -1, "", PROFILE).unreadable, ==, 6);
}

/* Wherever the text is cut, at either end, no call gets a time that it did not take. */
static void test_cut(void)
{
	for (size_t form = 0; form < G_N_ELEMENTS(forms); form++) {
		size_t length = strlen(forms[form]);
		size_t head = strstr(forms[form], "leaf") + strlen("leaf") - forms[form];

		for (size_t cut = 0; cut < length + head; cut++) {
			g_autoptr(snapshot_t) snapshot =
				cut < length ? import(forms[form], (gssize)cut, "", NULL) :
					       import(forms[form] + cut - length, -1, "", NULL);
			const GArray *rows = snapshot ? snapshot->graph->functions : NULL;

			for (unsigned int i = 0; rows && i < rows->len; i++) {
				const struct graph_function *row =
					&g_array_index(rows, struct graph_function, i);
				uint64_t truth = g_str_equal(row->name, "leaf")	 ? 250 :
						 g_str_equal(row->name, "outer") ? 12500 :
										   0;

				if (row->tally.sum && row->tally.sum != truth)
					g_test_fail_printf("form %zu cut at %zu: %s took %lu", form,
							   cut, row->name, row->tally.sum);
			}
		}
	}
}

static void test_pieces(void)
{
	g_autoptr(spec_t) spec = spec_new();

	spec->graph = GRAPH_PROFILE;
	for (size_t size = 1; size < sizeof(plain); size++) {
		g_autoptr(text_reader_t) reader =
			text_reader_new(&(struct assembler_setup){ spec });
		g_autoptr(snapshot_t) snapshot = snapshot_new(spec);
		g_autofree char *profile = NULL;

		for (size_t at = 0; at < strlen(plain); at += size) {
			size_t length = MIN(size, strlen(plain) - at);
			g_autofree char *piece = g_memdup2(plain + at, length);

			text_reader_take(reader, piece, length);
		}
		g_assert_true(text_reader_end(reader, NULL));
		text_reader_report(reader, snapshot);
		profile = profile_of(snapshot->graph);
		g_assert_cmpstr(profile, ==, PROFILE);
	}
}

static const char busy[] = " 0)               |  read() {\n"
			   " 0)   ==========> |\n"
			   " 0)               |    irq() {\n"
			   " 0)   1.000 us    |      lock();\n"
			   " 0)   3.000 us    |    }\n"
			   " 0)   <========== |\n"
			   " 0)               |    schedule() {\n"
			   " 0)     cat-10     =>     sh-11     \n"
			   " 0)               |  wait [mod]() {\n"
			   " 0)               |    schedule() {\n"
			   " 0)     sh-11      =>     cat-10    \n"
			   " 0) $ 6000000 us  |    }\n"
			   " 0)   2.000 us    |    lock();\n"
			   " 0) $ 6000010 us  |  }\n"
			   " 0)     cat-10     =>     sh-11     \n"
			   " 0) + 20.000 us   |    }\n"
			   " 0) + 25.000 us   |  }\n";

static void test_filters(void)
{
	static const char *const cases[][2] = {
		{ "", "irq 1 3000 2000, lock 2 3000 3000, read 1 6000010000 5000, "
		      "schedule 2 6000020000 6000020000, wait [mod] 1 25000 5000" },
		{ "depth=1", "read 1 6000010000 6000007000, wait [mod] 1 25000 25000" },
		{ "graph-funcs=irq", "irq 1 3000 2000, lock 1 1000 1000" },
		{ "graph-funcs=*:mod:mod", "schedule 1 20000 20000, wait [mod] 1 25000 5000" },
		{ "thresh=1s", "read 1 6000010000 7000, schedule 1 6000000000 6000000000" },
		{ "trace-funcs=lock noirqs=yes", "lock 1 2000 2000" },
		{ "pid=11", "schedule 1 20000 20000, wait [mod] 1 25000 5000" },
		{ "comm=sh", "schedule 1 20000 20000, wait [mod] 1 25000 5000" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assert_profile(busy, -1, cases[i][0], cases[i][1]);
}

/* The same filters give the same profile when they are applied to the sums. */
static void test_filters_on_sums(void)
{
	static const char *const cases[] = { "depth=1",
					     "graph-funcs=irq",
					     "trace-funcs=lock",
					     "notrace-funcs=schedule",
					     "nograph-funcs=irq",
					     "graph-funcs=read depth=2",
					     "graph-funcs=read trace-funcs=schedule" };
	g_autoptr(snapshot_t) whole = import(busy, -1, "", NULL);
	g_autoptr(GString) saved = g_string_new(NULL);

	g_assert_true(export_write(saved, formats, whole, NULL));
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(snapshot_t) direct = import(busy, -1, cases[i], NULL);
		g_autoptr(snapshot_t) later = import(saved->str, -1, cases[i], NULL);
		g_autofree char *expected = profile_of(direct->graph);
		g_autofree char *profile = profile_of(later->graph);

		g_test_message("%s", cases[i]);
		g_assert_cmpstr(profile, ==, expected);
		g_assert_cmpuint(later->graph->nodes->len, ==, direct->graph->nodes->len);
	}
}

static void test_histogram(void)
{
	g_autoptr(snapshot_t) snapshot =
		import(busy, -1, "functions=schedule by=comm stdio=yes", NULL);
	const struct watch *watch = snapshot_watch(snapshot, "schedule");

	g_assert_null(snapshot->graph);
	g_assert_cmpuint(watch->total.min, ==, 20000);
	g_assert_cmpuint(watch->total.max, ==, 6 * NS_PER_S);
	g_assert_cmpstr(((struct part *)watch->parts->pdata[0])->label, ==, "cat");
}

static void test_details(void)
{
	g_autoptr(snapshot_t) snapshot = import(forms[5], -1, "", NULL);
	const struct line *lines = (struct line *)snapshot->graph->trace->lines->data;

	g_assert_cmpstr(lines[0].text, ==, "a=0x1, b=3 [X]");
	g_assert_cmpstr(lines[0].caller, ==, "caller+0x6e/0xe0");
	g_assert_cmpstr(lines[1].caller, ==, "outer+0x1/0x2");
	g_assert_cmpstr(lines[1].result_text, ==, "-2");
	g_assert_cmpuint(lines[1].marks, ==, MARK_RESULT | MARK_FAILED);
	g_assert_cmpstr(lines[2].text, ==, "a comment with f(); and } in it");
	g_assert_cmpuint(lines[3].marks, ==, MARK_RESULT);
}

static void test_losses(void)
{
	struct health health = assert_profile("# entries-in-buffer/entries-written: 10/110 #P:1\n"
					      " 0)               |  outer() {\n"
					      "CPU:0 [LOST 20 EVENTS]\n"
					      " 0) + 99.000 us   |  }\n"
					      "CPU:0 [3 EVENTS DROPPED]\n"
					      " 0)   0.250 us    |  leaf();\n",
					      -1, "", "leaf 1 250 250");

	g_assert_cmpuint(health.lost, ==, 123);
	g_assert_cmpuint(health.unmatched, ==, 2);
}

static void test_function_tracer(void)
{
	const char *text = "  calls-228     [000]     64.654937: vfs_read <-ksys_read\n"
			   "  calls-228     [000]     64.656227: <stack trace>\n"
			   " => vfs_read\n"
			   " => ksys_read\n";
	g_autoptr(snapshot_t) snapshot = import(text, -1, "", NULL);
	const struct line *lines = (struct line *)snapshot->graph->trace->lines->data;

	assert_profile(text, -1, "", "vfs_read 1 0 0");
	g_assert_cmpstr(lines[0].caller, ==, "ksys_read");
	g_assert_cmpstr(lines[1].text, ==, "vfs_read\nksys_read");
}

static void test_refusals(void)
{
	static const char *const cases[][3] = {
		{ "", "", "it is empty" },
		{ "# tracer: nop\n", "", "holds no records" },
		{ "int main() {\n\tf();\n}\n", "", "not a snapshot, a trace.dat or" },
		{ "\x1f\x8b\x08", "", "compressed" },
		{ "PERFILE2", "", "perf.data" },
		{ "\x17\x08\x44tracing6", "", "cut off or damaged" },
		{ plain, "functions=other", "no histogram of other" },
		{ plain, "graph=profile graph-funcs=other", "no call" },
		{ plain, "events=irq", "need a trace.dat" },
		{ plain, "functions=leaf where=cpu>1", "--where" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;

		g_assert_null(import(cases[i][0], -1, cases[i][1], &error));
		if (!strstr(error->message, cases[i][2]))
			g_test_fail_printf("\"%s\" does not say \"%s\"", error->message,
					   cases[i][2]);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/import/forms", test_forms);
	g_test_add_func("/import/pasted", test_pasted);
	g_test_add_func("/import/cut", test_cut);
	g_test_add_func("/import/pieces", test_pieces);
	g_test_add_func("/import/filters", test_filters);
	g_test_add_func("/import/filters-on-sums", test_filters_on_sums);
	g_test_add_func("/import/histogram", test_histogram);
	g_test_add_func("/import/details", test_details);
	g_test_add_func("/import/losses", test_losses);
	g_test_add_func("/import/function-tracer", test_function_tracer);
	g_test_add_func("/import/refusals", test_refusals);
	return g_test_run();
}
