AM_CPPFLAGS = -D_GNU_SOURCE -include src/config.h -iquote $(srcdir)/src -iquote generated \
	$(ELFUTILS_CFLAGS) $(DEBUGINFOD_CFLAGS) $(ISAL_CFLAGS) $(ZSTD_CFLAGS) $(PCRE2_CFLAGS) \
	$(PROTOBUF_C_CFLAGS)
AM_CFLAGS = -std=gnu23 -pthread -Wall -Wextra -Wconversion -Wshadow -Wformat=2 \
	-Wmissing-prototypes -Wstrict-prototypes -Wvla
LDADD = libaddrsweep.a $(ELFUTILS_LIBS) $(ISAL_LIBS) $(ZSTD_LIBS) $(PCRE2_LIBS) \
	$(PROTOBUF_C_LIBS)

bin_PROGRAMS = addrsweep
addrsweep_SOURCES = src/main.c

noinst_LIBRARIES = libaddrsweep.a
ARFLAGS = cr
include src/sources.am

BUILT_SOURCES = generated/output/profile/pprof.pb-c.c generated/output/profile/pprof.pb-c.h
nodist_libaddrsweep_a_SOURCES = $(BUILT_SOURCES)
CLEANFILES = $(BUILT_SOURCES)
generated/output/profile/pprof.pb-c.h: generated/output/profile/pprof.pb-c.c
generated/output/profile/pprof.pb-c.c: src/output/profile/pprof.proto
	$(AM_V_GEN)$(MKDIR_P) generated && \
	    $(PROTOC_C) --c_out=generated -I$(srcdir)/src $<

dist_man_MANS = man/addrsweep.1 man/addrsweep-index.5 man/addrsweep-crashes.7 \
	man/addrsweep-files.7 man/addrsweep-profiles.7 man/addrsweep-dialects.7
dist_doc_DATA = README.md NEWS
EXTRA_DIST = HACKING.md bootstrap completions src/package src/output/profile/pprof.proto \
	src/output/profile/flamegraph.css src/output/profile/flamegraph.js

bashdir = $(datadir)/bash-completion/completions
zshdir = $(datadir)/zsh/site-functions
fishdir = $(datadir)/fish/vendor_completions.d
bash_DATA = completions/bash/addrsweep
zsh_DATA = completions/zsh/_addrsweep
fish_DATA = completions/fish/addrsweep.fish

# With this directory on PATH, programs that start a symbolizer by name get addrsweep.
DIALECT_NAMES = addr2line eu-addr2line llvm-addr2line llvm-symbolizer

install-exec-hook:
	$(MKDIR_P) '$(DESTDIR)$(pkglibexecdir)'
	for name in $(DIALECT_NAMES); do \
	    ln -sfr '$(DESTDIR)$(bindir)'/"$$(echo addrsweep | sed '$(transform)')$(EXEEXT)" \
	        '$(DESTDIR)$(pkglibexecdir)'/$$name || exit; \
	done

uninstall-hook:
	for name in $(DIALECT_NAMES); do rm -f '$(DESTDIR)$(pkglibexecdir)'/$$name; done
	test ! -d '$(DESTDIR)$(pkglibexecdir)' || \
	    rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(pkglibexecdir)'

deb bundle: all
	@MAKE='$(MAKE)' HAS_DEBUGINFOD=$(has_debuginfod) $(srcdir)/src/package $@ $(VERSION)

.PHONY: deb bundle

include tests/tests.am
