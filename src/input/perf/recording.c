#include "input/perf/recording.h"

#include "base/build_id.h"
#include "base/file.h"
#include "input/perf/modules.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct recorded_file {
    struct text path, build_id;
    struct text inode; /* Of its first mapping, as perf prints it. */
};

static const char *real_path(const char *path)
{
    return strcmp(path, "-") == 0 ? "/dev/stdin" : path;
}

bool recording_is_at(const char *path)
{
    /* perf record --threads and --kcore make a folder. */
    const bool is_folder = file_stamp_at(path, &(struct file_stamp){}) == FILE_DIRECTORY;
    AUTO_FREE char *data = string_format("%s%s", real_path(path), is_folder ? "/data" : "");
    const int descriptor = file_open(data, &(struct file_stamp){}, &(const char *){});
    if (descriptor < 0)
        return false;
    char magic[sizeof "PERFILE2"] = "";
    const bool is_read = pread(descriptor, magic, sizeof magic - 1, 0) > 0;
    close(descriptor);
    return is_read && (strcmp(magic, "PERFILE2") == 0 || strcmp(magic, "2ELIFREP") == 0);
}

/* Returns the descriptor of what it prints, or -1. */
static int start(struct recording *recording, struct child *perf, const char *const *arguments)
{
    const int output = child_start(perf, arguments);
    if (output < 0)
        message_error(recording->messages, "%s: is a recording, and it takes perf to read one: %s",
                      recording->path, strerror(errno));
    return output;
}

/* Gives each line that a COMMAND of perf's prints to TAKE. Returns whether it has succeeded. */
static bool ask(struct recording *recording, const char *const *command,
                void (*take)(struct recording *recording, struct text line))
{
    struct child perf;
    const int output = start(recording, &perf, command);
    FILE *lines = output < 0 ? nullptr : fdopen(output, "r");
    if (!lines)
        return false;
    char *line = nullptr;
    for (size_t room = 0; getline(&line, &room, lines) > 0;)
        take(recording, text_of(line));
    free(line);
    fclose(lines);
    return child_finish(&perf, recording->path, recording->messages);
}

/* "NAME: SETTINGS". */
static void add_event(struct recording *recording, struct text line)
{
    recording->has_user_stacks |= text_find(line, TEXT("STACK_USER")) != nullptr;
    intern(&recording->events,
           text_between(line.data, text_find(line, TEXT(": ")) ?: text_end(line)),
           &recording->arena);
}

/* "BUILD-ID PATH". Before Linux 5.11, perf filled every ID up to 20 bytes with zeros. */
static void add_file(struct recording *recording, struct text line)
{
    struct arena *arena = &recording->arena;
    line = arena_text(arena, line);
    struct text id = text_take_word(&line);
    if (id.size == 40 && !text_drop(&id, TEXT("000000000000000000000000")))
        text_drop(&id, TEXT("00000000"));
    const struct text path = text_trim(line);
    if (!build_id_from_hex(&(struct build_id){}, id) || path.size == 0)
        return;
    table_add(&recording->files, text_hash(path),
              ARENA_NEW(arena, struct recorded_file, path, .build_id = id), arena);
    struct module_claim claim = perf_module_of(path).claim;
    claim.build_id = id;
    VECTOR_PUSH(arena, &recording->claims, claim);
}

static int start_script(struct recording *recording, const char *input, struct placer *placer)
{
    AUTO_FREE char *made =
        placer_make_perf_cache(placer, recording->claims.items, recording->claims.count);
    /* perf sets this variable for its children, but does not read it. */
    const char *cache = made ?: getenv("PERF_BUILDID_DIR");
    /* The fields are added to perf's own choice, which has only what was recorded. */
    const char *const script[] = {"script",
                                  input,
                                  "--fields=+pid,+period,+ip,+sym,+symoff,+dso",
                                  "--show-mmap-events",
                                  "--show-task-events",
                                  "--no-inline",
                                  "--no-demangle",
                                  nullptr};
    const char *arguments[3 + countof(script)] = {"perf", "--buildid-dir", cache};
    memcpy(arguments + (cache ? 3 : 1), script, sizeof script);
    return start(recording, &recording->script, arguments);
}

int recording_open(struct recording *recording, const char *path, struct placer *placer,
                   struct messages *messages)
{
    *recording = (struct recording){path, messages, recording->events, .arena = recording->arena};
    AUTO_FREE char *input = string_format("--input=%s", real_path(path));
    const int output =
        ask(recording, (const char *[]){"perf", "buildid-list", input, nullptr}, add_file)
            ? start_script(recording, input, placer)
            : -1;
    recording->is_running = output >= 0;
    if (output < 0)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    ask(recording, (const char *[]){"perf", "evlist", "--verbose", input, nullptr}, add_event);
    if (recording->has_user_stacks)
        placer_report_missing_binaries(placer, recording->claims.items, recording->claims.count);
    return output;
}

uint32_t recording_event_rank(struct recording *recording, struct text event)
{
    return recording->path ? intern(&recording->events, event, &recording->arena) : 0;
}

struct text recording_build_id(const struct recording *recording, struct text path)
{
    const struct recorded_file *file = table_find_text(&recording->files, text_hash(path), path);
    return file ? file->build_id : TEXT("");
}

void recording_check_file(const struct recording *recording, struct text path)
{
    if (!recording->has_user_stacks || recording_build_id(recording, path).size)
        return;
    AUTO_FREE char *name = string_format("%.*s", TEXT_ARGUMENTS(path));
    if (!file_is_regular(name))
        message_warning(recording->messages,
                        "%s: stacks end there, since it has no build ID, and so perf can unwind "
                        "with it only at that path",
                        name);
}

void recording_identify(struct recording *recording, struct perf_mapping *mapping)
{
    const struct text kernel = TEXT(PERF_KERNEL_NAME);
    const struct text path = text_starts_with(mapping->path, kernel) ? kernel : mapping->path;
    struct recorded_file *file = table_find_text(&recording->files, text_hash(path), path);
    if (!file || mapping->build_id.size)
        return;
    mapping->build_id = file->build_id;

    /* "DEVICE INODE GENERATION". A mapping from before the recording has no generation. */
    const char *generation = text_find_last(mapping->inode, ' ');
    const struct text inode = text_between(mapping->inode.data, generation ?: mapping->inode.data);
    if (!file->inode.data)
        file->inode = arena_text(&recording->arena, inode);
    if (!text_equals(file->inode, inode))
        message_warning(recording->messages,
                        "%.*s: several files had this path while perf recorded, and it takes them "
                        "all for one build; to tell them apart, use perf record --buildid-mmap",
                        TEXT_ARGUMENTS(path));
}

void recording_close(struct recording *recording)
{
    if (recording->is_running)
        child_finish(&recording->script, recording->path, recording->messages);
    *recording = (struct recording){.events = recording->events, .arena = recording->arena};
}
