libmodel_a_SOURCES += \
	src/model/columns.c \
	src/model/graph.c
libexport_a_SOURCES += \
	src/export/profile_text.c
