#include "output/gist.h"

#include "output/shorten.h"

enum { RUST_HASH_SIZE = sizeof "::h0123456789abcdef" - 1 };

static bool is_suffix(struct text rest)
{
    static const char *const suffixes[] = {".cold",     ".part.", ".isra.",      ".constprop.",
                                           ".lto_priv", ".llvm.", ".localalias", ".__uniq."};
    for (size_t i = 0; rest.data[0] == '.' && i < countof(suffixes); i++)
        if (text_starts_with(rest, text_of(suffixes[i])))
            return true;
    return rest.data[0] == '@' ||
           (rest.size == RUST_HASH_SIZE && text_starts_with(rest, TEXT("::h")) &&
            text_to_hex(text_after(rest, 3), &(uint64_t){}));
}

static bool take_word(struct text *rest, struct text word)
{
    struct text after = *rest;
    return text_take(&after, word) &&
           (after.size == 0 || after.data[0] == ' ' || after.data[0] == ':') &&
           text_take(rest, word);
}

static struct text stem_of(struct text name, struct arena *arena)
{
    char *const stem = arena_allocate(arena, name.size), *end = stem;
    for (struct text rest = name; rest.size && !is_suffix(rest);) {
        const char *start = rest.data, character = *start;
        if (character == 'o' && (end == stem || end[-1] == ':') &&
            text_take(&rest, TEXT("operator"))) {
            /* Its own brackets are not for skipping. */
            const char *parameters =
                rest.size ? text_find(text_after(rest, 1), TEXT("(")) : nullptr;
            rest = text_between(parameters ?: text_end(rest), text_end(rest));
        } else if (character == '(' || character == '<' || character == '[' || character == '{') {
            skip_brackets(&rest);
            /* But the type in Rust's <T as Trait>::f stays, and that in Go's p.(*T).f. */
            if (start == name.data ? character != '<' : start[-1] != '.')
                continue;
        } else if (character == ' ') {
            rest = text_after(rest, 1);
            const bool is_qualifier = take_word(&rest, TEXT("const")) ||
                                      take_word(&rest, TEXT("volatile")) ||
                                      text_take(&rest, TEXT("&&")) || text_take(&rest, TEXT("&"));
            if (!is_qualifier && !text_starts_with(rest, TEXT("[")))
                end = stem; /* That was the return type. */
            continue;
        } else {
            rest = text_after(rest, 1);
        }
        /* A report may have put a backslash before a quote. */
        for (; start < rest.data; start++)
            if (*start != '\\')
                *end++ = *start;
    }
    return text_between(stem, end);
}

/* Each is a stem without its leading underscores; or, with a star, the start of one. */
static const char giving_up[] =
    " abort raise gsignal pthread_kill* tgkill assert_fail* restore_rt kernel_rt_sigreturn"
    " libc_message* libc_fatal fortify_fail* chk_fail stack_chk_fail malloc_printerr"
    " std::terminate std::__terminate std::__throw_* gnu_cxx::__verbose_terminate_handler"
    " cxxabiv1::__terminate cxa_throw cxa_rethrow cxa_call_terminate clang_call_terminate"
    " std::__glibcxx_assert_fail core::panicking::* std::panicking::* std::sys::backtrace::*"
    " std::backtrace* std::process::abort rust_begin_unwind rustc::* rust_panic"
    " core::option::unwrap_failed core::option::expect_failed core::result::unwrap_failed"
    " sanitizer::* sanitizer_* asan::* asan_report_* ubsan::* ubsan_handle_* tsan::* msan::*"
    " google::LogMessage* absl::log_internal::* runtime.throw runtime.gopanic"
    " dump_stack* show_stack panic report_bug ";
static const char starting_up[] =
    " start libc_start_main* libc_start_call_main start_thread clone clone3"
    " start_context execute_native_thread_routine std::sys::backtrace::__rust_begin_short_backtrace"
    " std::sys_common::backtrace::__rust_begin_short_backtrace runtime.main runtime.goexit"
    " ret_from_fork* ";

static bool is_listed(const char *list, struct text stem)
{
    text_take(&stem, TEXT("__GI_"));
    while (text_take(&stem, TEXT("_"))) {
    }
    const char key[] = {' ', stem.size ? stem.data[0] : '*', '\0'};
    for (const char *at = list; (at = strstr(at, key)); at++) {
        struct text word = {at + 1, strcspn(at + 1, " ")};
        if (text_drop(&word, TEXT("*")) ? text_starts_with(stem, word) : text_equals(stem, word))
            return true;
    }
    return false;
}

uint64_t gist_of(struct text name, struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    struct buffer shortened = {.arena = scratch};
    add_without_arguments(&shortened, name);
    const struct text stem = stem_of(buffer_text(&shortened), scratch);
    if (stem.size == 0)
        return 0;
    const bool is_common = text_equals(stem, TEXT("start")) || text_equals(stem, TEXT("clone"));
    return (text_hash(stem) & ~(uint64_t)GIST_FLAGS) | GIST_IS_NAME |
           (text_equals(stem, TEXT("main")) ? GIST_IS_MAIN : 0U) |
           (is_listed(giving_up, stem) ? GIST_GIVES_UP : 0U) |
           (is_common                      ? GIST_STARTS_UP_IN_LIBC
            : is_listed(starting_up, stem) ? GIST_STARTS_UP
                                           : 0U);
}
