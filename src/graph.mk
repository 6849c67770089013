libmodel_a_SOURCES += \
	src/model/assembler.c \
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
	src/decode/merger.c
libexport_a_SOURCES += \
	src/export/profile_text.c \
	src/export/trace_text.c
