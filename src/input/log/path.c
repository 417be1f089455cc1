#include "input/log/path.h"

#include <ctype.h>

enum { MAX_PATH_STARTS = 8 };

/* Whether a path may start with REST, after PREFIX. */
static bool may_start_path(struct text prefix, struct text rest, bool is_rooted)
{
    if (prefix.size == 0)
        return true;
    const char before = text_end(prefix)[-1];
    if (is_blank(before) || before == '"' || before == '\'' || before == '=')
        return true;
    /* A colour ends in "m", and syslog writes a newline as "#012". */
    return is_rooted && before != '.' && before != '/' &&
           (rest.data[0] == '.' || strchr(":|])>,;m", before) ||
            text_ends_with(prefix, TEXT("#012")));
}

/* A program may overwrite its name with a title, such as "postgres: app [local] SELECT". Returns
 * the word of HEAD that is the name of a file that the options name; or an empty one. */
static struct text name_in_title(struct text head, struct placer *placer)
{
    while (head.size) {
        struct text word = text_take_word(&head);
        text_drop(&word, TEXT(":"));
        if (placer_names_file(placer, word))
            return word;
    }
    return head;
}

struct text log_path_in(struct text head, struct placer *placer)
{
    struct text last_word = {head.data, 0}, last_rooted = TEXT("");
    for (size_t at = head.size, tries = 0; at-- > 0 && tries < MAX_PATH_STARTS;) {
        const struct text path = text_after(head, at);
        const bool is_rooted = path.data[0] == '/' || text_starts_with(path, TEXT("./")) ||
                               text_starts_with(path, TEXT("../"));
        if ((last_word.size && !is_rooted) ||
            !may_start_path((struct text){head.data, at}, path, is_rooted))
            continue;
        if (placer_has_file(placer, path))
            return path;
        tries++;
        const bool starts_word = at == 0 || !isalnum((unsigned char)head.data[at - 1]);
        last_word = last_word.size || !starts_word ? last_word : path;
        last_rooted = last_rooted.size || !starts_word || !is_rooted ? last_rooted : path;
    }
    /* A log's prefix may have the program's name too, before the path of an absent module. */
    const struct text titled =
        text_find(text_basename(last_word), TEXT(".so")) ? TEXT("") : name_in_title(head, placer);
    if (titled.size && !placer_names_file(placer, last_word) && last_word.data != last_rooted.data)
        return titled;
    return last_rooted.size ? last_rooted : last_word.size ? last_word : head;
}
