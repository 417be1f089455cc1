#include "find/attempt.h"

#include "base/cursor.h"
#include "find/sysroot.h"

#include <unistd.h>

bool read_alternate_link(const struct image *image, const char **name, struct text *id)
{
    struct text bytes = image_section_bytes(image, ".gnu_debugaltlink");
    const bool is_standard = bytes.size == 0;
    if (is_standard)
        bytes = image_section_bytes(image, ".debug_sup");
    struct cursor cursor = cursor_of(bytes.data, bytes.size, false);
    if (is_standard)
        cursor_skip(&cursor, 3); /* The version, and whether this is the alternate. */
    *name = cursor_string(&cursor);
    if (is_standard)
        cursor = cursor_split(&cursor, cursor_uleb(&cursor));
    *id = cursor_text(cursor);
    return !cursor.failed;
}

const char *search_mismatch(const struct search *search, const struct image *image, bool checks_crc)
{
    struct text id = image->build_id;
    const char *name = nullptr;
    if (id.size == 0)
        read_alternate_link(image, &name, &id);
    if (search->id.size)
        return text_equals(id, search->id) ? nullptr : "its build ID differs";
    if (!text_starts_with(image_bytes(image), search->first_page))
        return "it is not the file that was loaded";
    return checks_crc && search->crc && image_checksum(image) != search->crc
               ? "its checksum differs"
               : nullptr;
}

bool try_descriptor(struct search *search, int descriptor, const char *path,
                    enum provenance provenance)
{
    struct image *image = &search->found->image;
    struct origin origin = {path, {}};
    file_stamp_of(descriptor, &origin.stamp);
    search->finder->files_opened++;
    const char *damage = image_map(image, descriptor, &origin);
    if (!damage && image_is_truncated(image))
        damage = "truncated file";
    const char *problem = damage ?: search_mismatch(search, image, provenance == FROM_DISK);
    if (!problem) {
        search->found->descriptor = descriptor;
        return true;
    }
    message_warning(search->finder->messages, "%s: ignoring %s: %s", search->owner,
                    provenance == FROM_SERVER ? "the file from debuginfod" : path, problem);
    if (damage && provenance != FROM_SERVER)
        search->finder->messages->has_failed = search->found->met_damage = true;
    image_close(image);
    close(descriptor);
    return false;
}

bool search_meet(struct search *search, const char *path)
{
    struct file_stamp stamp;
    if (file_stamp_at(path, &stamp) != FILE_REGULAR)
        return false;
    for (size_t i = 0; i < search->seen_count; i++)
        if (stamps_share_inode(&search->seen[i], &stamp))
            return false;
    if (search->seen_count < MAX_REMEMBERED)
        search->seen[search->seen_count++] = stamp;
    return true;
}

bool try_file(struct search *search, const char *path, bool checks_crc)
{
    if (!search_meet(search, path))
        return false;
    const char *problem = nullptr;
    const int descriptor = file_open(path, &(struct file_stamp){}, &problem);
    if (descriptor < 0)
        message_warning(search->finder->messages, "%s: ignoring %s: %s", search->owner, path,
                        problem);
    return descriptor >= 0 &&
           try_descriptor(search, descriptor, path, checks_crc ? FROM_DISK : FROM_DISK_UNCHECKED);
}

bool try_path(struct search *search, bool checks_crc, char *path)
{
    AUTO_FREE char *plain = path;
    AUTO_FREE char *rooted =
        search->finder->sysroot && path[0] == '/' ? sysroot_resolve(search->finder, path) : nullptr;
    return (rooted && try_file(search, rooted, checks_crc)) || try_file(search, plain, checks_crc);
}
