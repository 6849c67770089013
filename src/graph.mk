libmodel_a_SOURCES += \
	src/model/assembler.c \
	src/model/blame.c \
	src/model/calltree.c \
	src/model/columns.c \
	src/model/detail.c \
	src/model/graph.c \
	src/model/meter.c \
	src/model/scribe.c \
	src/model/sieve.c \
	src/model/stacks.c
libdecode_a_SOURCES += \
	src/decode/decoder.c \
	src/decode/halves.c \
	src/decode/merger.c
libexport_a_SOURCES += \
	src/export/profile_text.c \
	src/export/trace_text.c
libkernel_a_SOURCES += \
	src/kernel/claims.c \
	src/kernel/control.c \
	src/kernel/guardian.c \
	src/kernel/instance.c \
	src/kernel/journal.c \
	src/kernel/ring.c
libcollect_a_SOURCES += \
	src/collect/annotator.c \
	src/collect/bpf_graph.c \
	src/collect/calibration.c \
	src/collect/errand.c \
	src/collect/ftrace.c \
	src/collect/ftrace_hooks.c \
	src/collect/ftrace_targets.c \
	src/collect/graph.c \
	src/collect/hookset.c \
	src/collect/lesson.c \
	src/collect/light.c \
	src/collect/lookup.c \
	src/collect/probe_events.c \
	src/collect/probe_sums.c \
	src/collect/probes.c \
	src/collect/recording.c \
	src/collect/selection.c
skeletons += skeletons/graph.skel.h skeletons/graph_early.skel.h

script_sources = tests/unit/script.c tests/unit/script.h
pages_sources = tests/unit/pages.c tests/unit/pages.h
check_PROGRAMS += tests/unit/test-assembler tests/unit/test-graph-text tests/unit/test-merger \
	tests/bench/graph-decode
tests_unit_test_assembler_SOURCES = tests/unit/test-assembler.c $(script_sources)
tests_unit_test_graph_text_SOURCES = tests/unit/test-graph-text.c $(script_sources)
tests_unit_test_merger_SOURCES = tests/unit/test-merger.c $(script_sources) $(pages_sources)
tests_bench_graph_decode_SOURCES = tests/bench/graph-decode.c $(pages_sources)
