/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From what people type to a spec: quantities, patterns, conditions and the command line. */
#include "cli.h"
#include "model/condition.h"
#include "model/pattern.h"

static void test_times(void)
{
	static const struct {
		const char *text;
		uint64_t ns;
	} good[] = { { "250us", 250000 },    { " 1.5 ms ", 1500000 },
		     { "2S", 2 * NS_PER_S }, { "7", 7000 },
		     { ".5µs", 500 },	     { "9007199254.740993001s", 9007199254740993001 } };
	static const char *const bad[] = { "",	    "ms",	 "-1",		"1e3",
					   "1.2.3", "5 parsecs", "99999999999h" };
	uint64_t ns;

	for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
		g_assert_true(text_parse_time(good[i].text, NS_PER_US, &ns, NULL));
		g_assert_cmpuint(ns, ==, good[i].ns);
		g_assert_true(text_parse_time(text_exact_time(ns).text, 0, &ns, NULL));
		g_assert_cmpuint(ns, ==, good[i].ns);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
		g_assert_false(text_parse_time(bad[i], NS_PER_US, &ns, NULL));
	g_assert_cmpstr(text_time(999499).text, ==, "999us");
	g_assert_cmpstr(text_time(999500).text, ==, "1ms");
	g_assert_cmpstr(text_time(6 * NS_PER_S).text, ==, "6s");
	g_assert_cmpstr(text_count(12100).text, ==, "12.1k");
}

static void test_printable(void)
{
	g_autofree char *text = text_printable("é\033[2J\xff\xc2\x9b漢\xe6");

	g_assert_cmpstr(text, ==, "é\\x1b[2J\\xff\\xc2\\x9b漢\\xe6");
}

static void test_patterns(void)
{
	g_assert_true(pattern_matches("f", "f.isra.0", NULL));
	g_assert_true(pattern_matches("f", "f.constprop.0.isra.0", "m"));
	g_assert_false(pattern_matches("f", "f.part.0", NULL));
	g_assert_false(pattern_matches("f", "f.isra.0.cold", NULL));
	g_assert_true(pattern_matches("f.part.0", "f.part.0", NULL));
	g_assert_false(pattern_matches("f", "fsync", NULL));
	g_assert_true(pattern_matches("*sync:mod:dm-crypt", "fsync", "dm_crypt"));
	g_assert_true(pattern_matches(":mod:ext4", "f", "ext4"));
	g_assert_false(pattern_matches("f:mod:ext4", "f", NULL));
}

static void test_conditions(void)
{
	g_autoptr(condition_t) range = condition_parse(" count==4K .. 0x2000", NULL);
	g_autoptr(condition_t) name = condition_parse("comm != \"a <b> \"", NULL);
	uint64_t number;

	g_assert_cmpstr(range->key, ==, "count");
	g_assert_true(condition_parse_number(range->value, &number, NULL) && number == 4096);
	g_assert_true(condition_parse_number(range->last, &number, NULL) && number == 8192);
	g_assert_true(name->negated);
	g_assert_cmpstr(name->text, ==, "a <b> ");
	g_assert_true(condition_parse_number("-ENOENT", &number, NULL) && number == (uint64_t)-2);
	g_assert_false(condition_parse_number("12x", &number, NULL));
	g_assert_null(condition_parse("count", NULL));
	g_assert_null(condition_parse("count > ", NULL));
}

/* The spec as NAME=VALUE words, or the message of the error. */
static char *parse(const char *line)
{
	g_auto(GStrv) words = NULL;
	g_autoptr(GError) error = NULL;
	g_autoptr(GString) out = g_string_new(NULL);
	g_autoptr(spec_t) spec = NULL;
	struct invocation invocation;

	g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
	cli_parse(g_strv_length(words), words, &invocation, &error);
	spec = invocation.spec;
	if (error) {
		g_assert_cmpint(error->code, ==, ERROR_USAGE);
		return g_strdup(error->message);
	}
	for (const struct setting *setting = settings; setting->name; setting++) {
		g_auto(GStrv) texts = spec_get(spec, setting);

		for (char **text = texts; text && *text; text++)
			g_string_append_printf(out, "%s%s=%s", out->len ? " " : "", setting->name,
					       *text);
	}
	return g_strdup(out->str);
}

static void test_command_line(void)
{
	static const char *const cases[][2] = {
		{ "fntop", "" },
		{ "fntop -i a.json", "input=a.json" },
		{ "fntop ls -l -l", "command=ls command=-l command=-l graph=trace" },
		{ "fntop -T f", "tracer=function trace-funcs=f graph=trace" },
		{ "fntop trace -T f -G g", "graph-funcs=g trace-funcs=f graph=trace" },
		{ "fntop trace -t function_graph -N f", "notrace-funcs=f graph=trace" },
		{ "fntop profile -T f -m 4M --graph-opts thresh=5,noirqs,depth=2",
		  "trace-funcs=f buffer-size=4M depth=2 thresh=5us noirqs=yes graph=profile" },
		{ "fntop latency -bT f -C 0,2-3 -p 7 -D 5 -d 2",
		  "pid=7 cpu=0,2,3 engine=bpf functions=f duration=2s delay=5ms" },
		{ "fntop latency --bucket-range 500 --min-latency 0 -n",
		  "use-nsec=yes bucket-range=500ns min-latency=0s" },
		{ "fntop latency --bucket-range 2 --slow p99.9", "slow=p99.9 bucket-range=2us" },
		{ "fntop latency --min-latency 2", "*only with --bucket-range" },
		{ "fntop latency --bucket-range 5 --max-latency 9", "max-latency must*10us" },
		{ "fntop latency --bucket-range 1 --max-latency 1s", "*more than 2047 rows*" },
		{ "fntop latency -C 3-1", "--cpu: '3-1' is not a list*" },
		{ "fntop latency -e blokc", "*Did you mean block*" },
		{ "fntop latency --where count", "'count' is not KEY OP VALUE*" },
		{ "fntop profile --graph-opts args", "'args' is none of depth, *" },
		{ "fntop trace -m 64", "--buffer-size: '64' is not a size*" },
		{ "fntop diff a", "diff takes two files*" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *result = parse(cases[i][0]);

		if (!g_pattern_match_simple(cases[i][1], result))
			g_error("%s gave '%s'", cases[i][0], result);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/spec/times", test_times);
	g_test_add_func("/spec/printable", test_printable);
	g_test_add_func("/spec/patterns", test_patterns);
	g_test_add_func("/spec/conditions", test_conditions);
	g_test_add_func("/spec/command-line", test_command_line);
	return g_test_run();
}
