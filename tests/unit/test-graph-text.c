/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "export/profile_text.h"
#include "export/trace_text.h"
#include "tests/unit/script.h"

static char *trace_of(const char *settings_text, const char *name, const char *script)
{
	g_autoptr(spec_t) spec = script_spec(settings_text);
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);
	struct trace_text *writer = trace_text_new(file, spec);
	struct line_sink sink = trace_text_sink(writer);
	struct assembler *assembler = assembler_new(
		&(struct assembler_setup){ spec, .labeller = script_labeller, .sink = &sink });

	assembler_name_thread(assembler, 1, name);
	script_play(assembler, script);
	assembler_flush(assembler, UINT64_MAX);
	assembler_free(assembler);
	g_assert_true(trace_text_finish(writer, NULL));
	fclose(file);
	return text;
}

/* The width of the CPU's column depends on the machine, so lines are compared from its end. */
static void expect_lines(const char *settings_text, const char *script, const char *expected)
{
	g_autofree char *text = trace_of(settings_text, "sh", script);
	g_autoptr(GRegex) start = g_regex_new("^(#.*\n| *0\\) )", G_REGEX_MULTILINE, 0, NULL);
	g_autofree char *lines = g_regex_replace_literal(start, text, -1, 0, "", 0, NULL);

	g_assert_cmpstr(lines, ==, expected);
}

static void test_layout(void)
{
	expect_lines("", "a( b( 1433 ) c( 12066 ) d( 5891017 ) e( 154989400 ) f( 6000000000 ) ) g(",
		     "              |  a() {\n"
		     "  1.433 us    |    b();\n"
		     "+ 12.066 us   |    c();\n"
		     "# 5891.017 us |    d();\n"
		     "@ 154989.4 us |    e();\n"
		     "$ 6000000 us  |    f();\n"
		     "$ 6160893 us  |  }\n"
		     "              |  g() {\n");
}

static void test_thresh_keeps_whole_calls(void)
{
	expect_lines("thresh=1us tail", "a( b( 5 ) c( d( 2000 ) e( ) ) ) a( b( ) )",
		     "              |  a() {\n"
		     "              |    c() {\n"
		     "  2.000 us    |      d();\n"
		     "  2.000 us    |    } /* c */\n"
		     "  2.005 us    |  } /* a */\n");
}

static void test_results(void)
{
	expect_lines("retval-hex", "a( b( )-2 c( ) )0",
		     "              |  a() {\n"
		     "  0.000 us    |    b(); /* ret=0xfffffffe */\n"
		     "  0.000 us    |    c();\n"
		     "  0.000 us    |  } /* a ret=0x0 */\n");
}

static void test_error_chain(void)
{
	expect_lines("errors", "a( b( )-2 )0 a( b( )-2 f( )0 c( d( )-2 e( )-10 ) f( )0 )-2",
		     "              |  a() {\n"
		     "  0.000 us    |    b(); /* ret=-2 (handled) */\n"
		     "  0.000 us    |    f(); /* ret=0 */\n"
		     "              |    c() {\n"
		     "  0.000 us    |      d(); /* ret=-2 <== origin of the error */\n"
		     "  0.000 us    |      e(); /* ret=-10 (handled) */\n"
		     "  0.000 us    |    } /* c */\n"
		     "  0.000 us    |    f(); /* ret=0 */\n"
		     "  0.000 us    |  } /* a ret=-2 */\n");
}

/* Code often hands an error to the next callee, which gives it back. A retry is another matter. */
static void test_error_passed_on(void)
{
	expect_lines("errors", "a( b( )-2 b( )-2 c( ) d( )-2 )-2",
		     "              |  a() {\n"
		     "  0.000 us    |    b(); /* ret=-2 (handled) */\n"
		     "  0.000 us    |    b(); /* ret=-2 <== origin of the error */\n"
		     "  0.000 us    |    c();\n"
		     "  0.000 us    |    d(); /* ret=-2 */\n"
		     "  0.000 us    |  } /* a ret=-2 */\n");
}

static void test_error_under_an_unread_call(void)
{
	g_autofree char *unread = trace_of("errors", "t", "a( b( c( )? )-2 )-2");
	g_autofree char *beside = trace_of("errors", "t", "a( b( )-2 c( )? )-2");
	g_autofree char *handled =
		trace_of("errors", "t", "a( b( c( )? )0 d( )-2 e( f( )? g( )-2 )v )-2");

	g_assert_null(strstr(unread, "origin"));
	g_assert_null(strstr(beside, "origin"));
	g_assert_nonnull(strstr(handled, "d(); /* ret=-2 <== origin"));
}

static void test_tasks_and_losses(void)
{
	g_autofree char *text = trace_of("verbose", "\033[2J", "a( ) >2 b( ) !");

	g_assert_null(strchr(text, '\033'));
	g_assert_nonnull(strstr(text, "    1.000000 |  "));
	g_assert_nonnull(strstr(text, "  \\x1b[2J-1    =>    <...>-2    \n"));
	g_assert_nonnull(strstr(text, "\nCPU:0 [LOST 3 EVENTS]\n"));
}

static void test_profile(void)
{
	g_autoptr(graph_t) graph = script_graph("", "a( 1000 b( 14297 ) b( 27934 ) )");
	g_autoptr(spec_t) plain = script_spec(""),
			  chosen = script_spec("sort=self fields=self,share");
	g_autoptr(GString) out = g_string_new(NULL);

	g_assert_true(profile_text_write(out, graph, plain, NULL));
	g_assert_true(profile_text_write(out, graph, chosen, NULL));
	g_assert_cmpstr(out->str, ==,
			"# Total (us)   Avg (us)   Max (us)      Count   Function\n"
			"      43.231     43.231     43.231          1   a\n"
			"      42.231     21.116     27.934          2   b\n"
			"#  Self (us)  Share (%)   Function\n"
			"      42.231      97.69   b\n"
			"       1.000     100.00   a\n");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/trace-text/layout", test_layout);
	g_test_add_func("/trace-text/thresh", test_thresh_keeps_whole_calls);
	g_test_add_func("/trace-text/results", test_results);
	g_test_add_func("/trace-text/error-chain", test_error_chain);
	g_test_add_func("/trace-text/error-passed-on", test_error_passed_on);
	g_test_add_func("/trace-text/error-unread", test_error_under_an_unread_call);
	g_test_add_func("/trace-text/tasks-and-losses", test_tasks_and_losses);
	g_test_add_func("/profile-text/layout", test_profile);
	return g_test_run();
}
